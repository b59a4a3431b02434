"""How large a campaign may be."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rxnscope.errors import InputError

if TYPE_CHECKING:
    from rxnscope.yields.factors import Factor

MAX_WELLS = 50_000  # of a campaign, and of a list of candidates or of pending wells
MAX_PREDICTED = 1_000_000
MAX_FACTORS = 60
# The models compare every two levels of a factor, so memory grows as their square.
MAX_LEVELS = 2_000
MAX_LEVELS_WITH_NEW = 5_000  # once a model is asked about others
_IN_ALL = 5  # times as many, over all factors
MAX_COMBINATIONS = 30_000  # of more, a random sample is scored


def check_wells(count: int, most: int, holder: str) -> None:
    if count > most:
        raise InputError(f"{holder} can have {most:,} wells; this has {count:,}.")


def check_levels(factors: Sequence["Factor"], most: int, advice: str) -> None:
    for factor in factors:
        if len(factor.levels) > most:
            raise InputError(f'"{factor.name}" has over {most:,} values. {advice}')
    if sum(len(factor.levels) for factor in factors) > _IN_ALL * most:
        raise InputError(f"The factors have over {_IN_ALL * most:,} values in all. {advice}")
