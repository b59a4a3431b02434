"""A table's columns as factors, and its cells as their levels."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from rxnscope.chem.descriptors import description
from rxnscope.chem.parsing import ARROW, shorten
from rxnscope.errors import InputError
from rxnscope.readers.roles import Component, Roles, called, components
from rxnscope.readers.rows import substances
from rxnscope.readers.table import Table, named_column
from rxnscope.readers.values import is_blank, is_nothing, quantities, quantity_kind
from rxnscope.yields.factors import (
    CATEGORY,
    NONE,
    NUMBER,
    REAGENT,
    SUBSTRATE,
    Factor,
    Level,
    label_of,
)

_FEW_VALUES = 40  # more distinct numbers than this are rounded to two figures


def factors_in(
    table: Table, roles: Roles, notes: list[str]
) -> Iterator[tuple[Factor, list[Level]]]:
    """Each factor, with no levels yet, and its level in each row."""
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
            yield Factor(name, NUMBER, (name,), ()), _number_levels(cells, numbers.values)
        else:
            if quantity_kind(name) != "other":
                listed = shorten(", ".join(dict.fromkeys(cells)))
                notes.append(f'"{name}" is taken as named levels, not as numbers: {listed}.')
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


def _number_levels(cells: Sequence[str], values: np.ndarray) -> list[Level]:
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
        return _number_levels(cells, numbers.values)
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
