"""The wells that could be run next: combinations of a campaign's levels."""

import itertools
import math
from collections.abc import Mapping, Sequence

import numpy as np

from rxnscope.yields.campaign import Campaign
from rxnscope.yields.factors import SUBSTRATE
from rxnscope.yields.limits import MAX_COMBINATIONS


def combinations(
    campaign: Campaign,
    fixed: Mapping[int, int],
    added: Sequence[tuple[int, int]],
    barred: Sequence[tuple[int, int]],
    notes: list[str],
) -> np.ndarray:
    """Every choice from each block of factors, or a random sample if there are too many."""
    codes, choices = campaign.codes, []
    for block in _blocks(campaign):
        seen, counts = np.unique(codes[:, block], axis=0, return_counts=True)
        for at, level in [*added, *fixed.items()]:
            if at in block and level not in seen[:, block.index(at)]:
                usual = seen[counts.argmax()]
                seen = np.vstack([seen, np.where(np.array(block) == at, level, usual)])
        for place, at in enumerate(block):
            seen = seen[seen[:, place] == fixed[at]] if at in fixed else seen
            seen = seen[~np.isin(seen[:, place], [level for k, level in barred if k == at])]
        choices.append((block, seen))
    sizes, chance = [len(seen) for _, seen in choices], np.random.default_rng(0)
    if math.prod(sizes) <= MAX_COMBINATIONS:
        picks = np.indices(sizes).reshape(len(sizes), -1)
    else:
        picks = np.stack([chance.integers(size, size=MAX_COMBINATIONS) for size in sizes])
        notes.append(
            f"A random {MAX_COMBINATIONS:,} of {math.prod(sizes):,} combinations were scored."
        )
    usual = [fixed.get(at, np.bincount(column).argmax()) for at, column in enumerate(codes.T)]
    options = np.tile(usual, (picks.shape[1], 1))
    for (block, seen), pick in zip(choices, picks, strict=True):
        options[:, block] = seen[pick]
    return options


def _blocks(campaign: Campaign) -> list[list[int]]:
    """Factors that go together: the substrates, and any that follows from another, as a catalyst's
    loading may. Only their recorded combinations are proposed."""
    block = {at: at for at in campaign.designed}
    for first, second in itertools.combinations(campaign.designed, 2):
        most = max(len(campaign.factors[at].levels) for at in (first, second))
        pairs = len(np.unique(campaign.codes[:, first] * most + campaign.codes[:, second]))
        bound = pairs <= most <= len(campaign.codes) / 4
        if bound or {first, second} <= set(campaign.of_kind(SUBSTRATE)):
            block = {at: block[first] if b == block[second] else b for at, b in block.items()}
    return [[at for at in block if block[at] == each] for each in sorted(set(block.values()))]
