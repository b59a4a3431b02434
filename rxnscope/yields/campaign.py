"""A campaign: the wells of a table, as levels of factors and a response."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rxnscope.chem.descriptors import description
from rxnscope.chem.parsing import ARROW, shorten
from rxnscope.errors import InputError
from rxnscope.readers.reading import Reading
from rxnscope.readers.responses import OTHER, RATIO, Responses, read_responses
from rxnscope.readers.roles import Component, Roles, called, components, roles_of
from rxnscope.readers.rows import substances
from rxnscope.readers.table import Table, named_column
from rxnscope.readers.values import is_blank, is_nothing, quantities
from rxnscope.yields.factors import (
    CATEGORY,
    MAX_LEVELS,
    NONE,
    NUMBER,
    REAGENT,
    SUBSTRATE,
    Factor,
    Level,
    label_of,
    plain,
)

MAX_WELLS, MAX_FACTORS = 50_000, 60
_FEW_VALUES = 40  # more distinct numbers than this are rounded to two figures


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
    table = Table.stacked(plates)
    if len(table.rows) > MAX_WELLS:
        raise InputError(f"A campaign can have {MAX_WELLS:,} wells; this has {len(table.rows):,}.")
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
    if not np.isfinite(responses.values).any():
        raise InputError(f'The response "{named[0]}" has no numbers in it.')

    factors: list[Factor] = []
    fixed: list[Factor] = []
    columns: list[np.ndarray] = []
    for blank, levels in _factors(table, roles, notes):
        factor, codes = blank.coded(levels)
        if len(factor.levels) > MAX_LEVELS:
            raise InputError(
                f'"{factor.name}" has over {MAX_LEVELS:,} values. Give it the role "ignore".'
            )
        if len(factor.levels) == 1:
            fixed.append(factor)
        # Levels are numbered as they first appear, so two spellings of one factor have equal codes.
        elif not any(
            np.array_equal(codes, c) and _repeats(factor, f)
            for f, c in zip(factors, columns, strict=True)
        ):
            factors.append(factor)
            columns.append(codes)
    if not 0 < len(factors) <= MAX_FACTORS:
        raise InputError(
            f"{len(factors)} columns vary as reactants, reagents or conditions; a campaign has "
            f"1 to {MAX_FACTORS}. Correct their roles, as in --role 'COLUMN=reagent'."
        )
    for each in descriptors:
        factors = _with_descriptors(factors, each, notes)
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


def _repeats(factor: Factor, earlier: Factor) -> bool:
    return [e.key for e in factor.levels] == [e.key for e in earlier.levels]


def _factors(table: Table, roles: Roles, notes: list[str]) -> Iterator[tuple[Factor, list[Level]]]:
    parts = [each for each in components(table, roles) if each.role != "product"]
    for part in parts:
        columns = tuple(filter(None, (part.name, part.structure)))
        factor = Factor(part.column, SUBSTRATE if part.role == "reactant" else REAGENT, columns, ())
        levels = _substance_levels(table, part)
        if bad := {level.name for level in levels if part.structure and level.cells[-1].strip()
                   and not level.smiles and level.name != NONE}:  # fmt: skip
            listed = shorten(", ".join(sorted(bad)))
            notes.append(f'In "{part.structure}", {listed} has no readable structure, only a name.')
        yield factor, levels
    if not any(part.role == "reactant" for part in parts):
        for name in called(roles, "reaction"):
            yield Factor(name, SUBSTRATE, (name,), ()), _reaction_levels(table.column(name))
    for name in called(roles, "condition"):
        cells = table.column(name)
        if numbers := quantities(cells, name):
            notes += numbers.notes
            yield Factor(name, NUMBER, (name,), ()), number_levels(cells, numbers.values)
        else:
            yield Factor(name, CATEGORY, (name,), ()), _category_levels(cells)


def _substance_levels(table: Table, part: Component) -> list[Level]:
    cells = zip(*(table.column(c) for c in (part.name, part.structure) if c), strict=True)
    found = []
    for (name, given), written in zip(substances(table, part), cells, strict=True):
        smiles = drawn.canonical if (drawn := description(given)) else ""
        if smiles and name.partition(" |")[0] == given:
            name = label_of(smiles) if part.role == "reagent" else smiles
        found.append(Level(name or NONE, smiles, None, written))
    return found


def _reaction_levels(cells: Sequence[str]) -> list[Level]:
    drawn = [description(ARROW.split(cell)[0].strip()) for cell in cells]
    pairs = zip(drawn, cells, strict=True)
    return [
        Level(d.canonical if d else c or NONE, d.canonical if d else "", None, (c,))
        for d, c in pairs
    ]


def number_levels(cells: Sequence[str], values: np.ndarray) -> list[Level]:
    figures = 2 if len(set(cells)) > _FEW_VALUES else 6
    rounded = [
        None if math.isnan(v) else float(f"{v:.{figures + (abs(v) >= 100)}g}") for v in values
    ]
    return [
        Level(
            ("unknown" if is_blank(cell) else cell.strip()) if value is None else f"{value:g}",
            "",
            value,
            (cell,),
        )
        for cell, value in zip(cells, rounded, strict=True)
    ]


def _category_levels(cells: Sequence[str]) -> list[Level]:
    return [Level(NONE if is_nothing(cell) else cell.strip(), cells=(cell,)) for cell in cells]


def levels_in(table: Table, factor: Factor) -> list[Level]:
    """A known factor's level in each row of another table, which needs one of its columns."""
    present = {}
    for name in factor.columns:
        try:
            present[name] = named_column(table, name)
        except InputError:
            if not present and name == factor.columns[-1]:
                raise
    cells = table.column(next(iter(present.values())))
    if factor.kind == NUMBER:
        numbers = quantities(cells, factor.name, strict=False)
        if numbers is None:
            raise InputError(f'The column "{factor.name}" mixes units.')
        return number_levels(cells, numbers.values)
    if factor.kind == CATEGORY:
        return _category_levels(cells)
    if any(ARROW.search(level.cells[0]) for level in factor.levels[:5]):
        return _reaction_levels(cells)
    drawn = present.get(factor.columns[1]) if len(factor.columns) > 1 else None
    part = Component(
        "reagent" if factor.kind == REAGENT else "reactant", drawn, present.get(factor.columns[0])
    )
    return [
        level._replace(
            cells=tuple(
                dict(zip(present, level.cells, strict=True)).get(c, "") for c in factor.columns
            )
        )
        for level in _substance_levels(table, part)
    ]


def _with_descriptors(factors: list[Factor], table: Table, notes: list[str]) -> list[Factor]:
    """Joins a table of numbers to the factor whose levels one of its columns names."""
    numbers = {c: read.values for c in table.columns if (read := quantities(table.column(c), "x"))}
    best: tuple[int, int, list[str]] = (0, 0, [])
    for name in table.columns:
        cells = table.column(name)
        keys = [d.canonical if len(c) > 4 and (d := description(c)) else plain(c) for c in cells]
        for at, factor in enumerate(factors):
            found = sum(bool({plain(e.name), e.smiles} - {""} & set(keys)) for e in factor.levels)
            if factor.kind != NUMBER and name not in numbers and found > best[0]:
                best = found, at, keys
    found, at, keys = best
    if not found or not numbers:
        raise InputError(
            f"{table.name} needs a column that names a factor's levels, and columns of numbers."
        )
    factor, rows = factors[at], np.stack(list(numbers.values()), 1).tolist()
    if factor.descriptors:
        raise InputError(f'Two tables describe "{factor.name}". Join them into one.')
    notes.append(
        f"{len(numbers)} descriptors joined {found} of the {len(factor.levels)} levels "
        f'of "{factor.name}".'
    )
    joined = replace(factor, descriptors={k: row for k, row in zip(keys, rows, strict=True) if k})
    return [*factors[:at], joined, *factors[at + 1 :]]
