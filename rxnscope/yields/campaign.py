"""A campaign: the wells of a table, as levels of factors and a response."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rxnscope.errors import InputError
from rxnscope.readers.reading import Reading
from rxnscope.readers.responses import OTHER, RATIO, Responses, read_responses
from rxnscope.readers.roles import Roles, called, roles_of
from rxnscope.readers.table import Table
from rxnscope.yields.descriptors import with_descriptors
from rxnscope.yields.factors import NONE, NUMBER, REAGENT, SUBSTRATE, Factor
from rxnscope.yields.levels import factors_in
from rxnscope.yields.limits import MAX_FACTORS, MAX_LEVELS, MAX_WELLS, check_levels, check_wells


@dataclass(frozen=True, eq=False)
class Campaign:
    table: Table
    roles: Roles
    factors: tuple[Factor, ...]  # those that vary
    fixed: tuple[Factor, ...]  # those with one level
    codes: np.ndarray  # [wells, factors]: places among each factor's levels
    responses: Responses
    notes: tuple[str, ...]

    @cached_property
    def measured(self) -> np.ndarray:
        return np.flatnonzero(np.isfinite(self.responses.values))

    @property
    def in_percent(self) -> bool:
        return self.responses.measure not in (RATIO, OTHER)

    def of_kind(self, *kinds: str) -> list[int]:
        return [at for at, factor in enumerate(self.factors) if factor.kind in kinds]

    def groups(self, factors: Sequence[int]) -> np.ndarray:
        """A number for each well, shared by the wells that agree in these factors."""
        if not len(factors):
            return np.zeros(len(self.codes), np.int64)
        return np.unique(self.codes[:, factors], axis=0, return_inverse=True)[1].ravel()

    @cached_property
    def substrates(self) -> np.ndarray:
        return self.groups(self.of_kind(SUBSTRATE))

    @cached_property
    def designed(self) -> list[int]:
        """The factors that were set, as against amounts that only record a weighing's scatter."""

        def scatter(at: int) -> bool:
            levels = self.factors[at].levels
            values = np.array([e.value or 0 for e in levels])[self.codes[:, at]]
            low, middle, high = np.percentile(values, [25, 50, 75])
            cells = set(self.table.column(self.factors[at].name))
            weighed = len(cells) > 12 and any(re.search(r"[.,]\d{3}", cell) for cell in cells)
            return weighed and high - low < 0.35 * abs(middle)

        return [at for at, f in enumerate(self.factors) if f.kind != NUMBER or not scatter(at)]

    @cached_property
    def replicates(self) -> np.ndarray:
        return self.groups(self.designed)

    @cached_property
    def y(self) -> np.ndarray:
        """What the models learn. A ratio to a standard compares only within one product, so it
        becomes a percentage of the best well with the same substrates."""
        values = self.responses.values
        if self.responses.measure != RATIO or self.substrates.max() == 0:
            return values
        best = np.zeros(self.substrates.max() + 1)
        np.fmax.at(best, self.substrates, values)
        return 100 * values / np.where(best > 0, best, 1)[self.substrates]

    def as_read(self) -> Table:
        """The table with each response written out, so that no guess is needed to read it again."""
        at, unit = self.table.columns.index(self.responses.column), "%" * self.in_percent
        given = zip(self.table.column(self.responses.column), self.responses.values, strict=True)
        cells = (
            c if np.isnan(v) or re.search("[<>≤≥a-df-z]", c) else f"{v:.12g}{unit}"
            for c, v in given
        )
        rows = [
            [*r[:at], cell, *r[at + 1 :]] for r, cell in zip(self.table.rows, cells, strict=True)
        ]
        return replace(self.table, rows=rows)

    def label(self, well: int, factors: Sequence[int]) -> str:
        names = (
            (self.factors[at], self.factors[at].labels[self.codes[well, at]]) for at in factors
        )
        return ", ".join(
            n if f.kind in (SUBSTRATE, REAGENT) and n != NONE else f"{f.name} {n}" for f, n in names
        )


def read_campaign(
    plates: Sequence[Table], reading: Reading, descriptors: Sequence[Table] = ()
) -> Campaign:
    check_wells(sum(len(plate.rows) for plate in plates), MAX_WELLS, "A campaign")
    table = Table.stacked(plates)
    roles = roles_of(table, reading)
    if not (named := called(roles, "response")):
        raise InputError("No column looks like a yield or other response. Name it with --response.")
    # File by file, since one may hold fractions and the next percentages.
    each_file = [read_responses(part, named[0], reading.scale) for part in table.split(plates)]
    said = list(dict.fromkeys(note for each in each_file for note in each.notes))
    responses = replace(
        each_file[0], values=np.concatenate([e.values for e in each_file]), notes=said
    )
    responses.values[list(table.faults)] = math.nan
    notes = [*table.notes, *responses.notes]
    notes += [f"Row {at + 1} is left out. {fault}" for at, fault in list(table.faults.items())[:10]]
    if len(table.faults) > 10:
        notes.append(f"{len(table.faults) - 10:,} more rows are left out.")
    if not np.isfinite(responses.values).any():
        raise InputError(f'The response "{named[0]}" has no numbers in it.')

    factors, fixed, columns = _coded(table, roles, notes)
    for each in descriptors:
        factors = with_descriptors(factors, each, notes)
    campaign = Campaign(
        table, roles, tuple(factors), tuple(fixed), np.stack(columns, 1), responses, ()
    )
    if campaign.y is not responses.values:
        notes.append("Each ratio is taken as a percentage of the best well with its substrates.")
    counted = f"{len(campaign.measured):,} of {len(table.rows):,} wells have a result"
    varied = ", ".join(f"{factor.name} ({len(factor.levels)})" for factor in factors)
    summary = (
        f'{counted} in "{named[0]}" ({responses.measure}). Factors and their levels: {varied}.'
    )
    return replace(campaign, notes=(summary, *notes))


def _coded(
    table: Table, roles: Roles, notes: list[str]
) -> tuple[list[Factor], list[Factor], list[np.ndarray]]:
    """The factors that vary, those that do not, and the codes of the first."""
    factors: list[Factor] = []
    fixed: list[Factor] = []
    columns: list[np.ndarray] = []
    for blank, levels in factors_in(table, roles, notes):
        factor, codes = blank.coded(levels)
        if len(factor.levels) == 1:
            fixed.append(factor)
        # Levels are numbered as they first appear, so two spellings of one factor have equal codes.
        elif not any(
            np.array_equal(codes, c) and _repeats(factor, f)
            for f, c in zip(factors, columns, strict=True)
        ):
            factors.append(factor)
            columns.append(codes)
            check_levels(factors, MAX_LEVELS, 'Give a column the role "ignore".')
        if len(factors) > MAX_FACTORS:
            break
    if not 0 < len(factors) <= MAX_FACTORS:
        raise InputError(
            f"{f'Over {MAX_FACTORS}' if factors else 'No'} columns vary as reactants, reagents or "
            f"conditions; a campaign has 1 to {MAX_FACTORS}. Correct their roles, as in "
            "--role 'COLUMN=reagent'."
        )
    return factors, fixed, columns


def _repeats(factor: Factor, earlier: Factor) -> bool:
    return [e.key for e in factor.levels] == [e.key for e in earlier.levels]
