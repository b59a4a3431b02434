"""The rows that every command works through, from a reaction, a list, a file or a stream."""

import os
import sys
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from rxnscope.chem import reagents
from rxnscope.chem.parsing import shorten
from rxnscope.errors import InputError
from rxnscope.readers.formats import SUFFIXES, read_path, read_stream
from rxnscope.readers.reading import Reading
from rxnscope.readers.roles import Component, Roles, called, components, roles_of
from rxnscope.readers.table import Table
from rxnscope.readers.values import is_drawn, is_nothing

Source = str | os.PathLike[str] | Iterable[str] | Table
_LONGEST_NAME = 300  # characters; no known reagent's is longer


class Row(NamedTuple):
    number: int  # data rows count from 1
    text: str
    fault: str = ""  # why the row has no reaction to parse
    repair: str = ""  # what was changed in joining its cells


class Substance(NamedTuple):
    name: str  # as the user wrote it; empty if nothing was added
    smiles: str  # empty if it is not known


def table_from(source: Source, reading: Reading) -> Table:
    """A string is standard input if it is "-", a file if one has that name, or else a reaction."""
    if isinstance(source, Table):
        return source
    if isinstance(source, os.PathLike):
        return read_path(Path(source), reading)
    if not isinstance(source, str):
        return Table(["reaction"], [[text if isinstance(text, str) else ""] for text in source])
    if source == "-":
        return read_stream(sys.stdin.buffer, "Standard input.smi", reading)
    named = ">" not in source and "." in source and source.rpartition(".")[2].lower() in SUFFIXES
    if named or os.path.exists(source):  # noqa: PTH110 (Path fails on long names)
        return read_path(Path(source), reading)
    return Table(["reaction"], [[source]])


def name_of(source: Source) -> str:
    """For the record of where rows came from; never a whole path."""
    if isinstance(source, Table):
        return source.name
    return shorten(Path(source).name) if isinstance(source, str | os.PathLike) else "a list"


def rows_of(table: Table, reading: Reading, roles: Roles | None = None) -> list[Row]:
    """`roles` spares a caller that has `roles_of(table, reading)` from finding them twice."""
    lone = len(table.columns) == 1 and not reading.column  # reactions, however they look
    roles = {} if lone else roles or roles_of(table, reading)
    whole = called(roles, "reaction") if roles else table.columns
    parts = components(table, roles)
    sides = {each.role for each in parts if each.structure}
    joinable = {"reactant", "product"} <= sides
    if not (whole or joinable) and len(table.faults) < len(table.rows):  # else each has its cause
        raise InputError(_lack(sides))
    texts = table.column(whole[0]) if whole else [""] * len(table.rows)
    rows = [Row(at + 1, text, table.faults.get(at, "")) for at, text in enumerate(texts)]
    if joinable and not all(texts):
        columns = [(each, substances(table, each)) for each in parts]
        for at, row in enumerate(rows):
            if not (row.text or row.fault):
                rows[at] = _joined(row.number, [(each, found[at]) for each, found in columns])
    return rows


def _lack(sides: set[str]) -> str:
    if not sides:
        return "No column holds structures: give reaction SMILES, or reactants and a product."
    lacking = "reactant" if "product" in sides else "product"
    return (
        f"The file has no {lacking} column with structures. Add one or, if it is there, give its "
        f"role, as in --role 'COLUMN={lacking}'."
    )


def substances(table: Table, component: Component) -> list[Substance]:
    drawn, named = (
        table.column(column) if column else [""] * len(table.rows)
        for column in (component.structure, component.name)
    )
    return list(map(_substance, drawn, named))


@lru_cache(maxsize=4096)
def _substance(structure: str, name: str) -> Substance:
    structure, name = ("" if is_nothing(cell) else cell.strip() for cell in (structure, name))
    if structure and not reagents.named(structure):
        return Substance(name or structure, structure.partition(" |")[0])
    name = name or structure
    if not structure and is_drawn(name) and not reagents.named(name):
        return Substance(name, name)
    reagent = reagents.recognised(structure or name) if len(name) <= _LONGEST_NAME else None
    return Substance(name, reagent.smiles if reagent else "")


def _joined(number: int, cells: list[tuple[Component, Substance]]) -> Row:
    """Of several product columns the first is the one that a yield refers to."""
    sides: dict[str, list[str]] = {"reactant": [], "reagent": [], "product": []}
    repairs = []
    for component, (name, smiles) in cells:
        if component.role == "reactant" and name and not smiles and component.structure:
            repairs.append(f'The reactant "{shorten(name)}" has no structure, and was left out.')
        if smiles and (component.role != "reagent" or is_drawn(smiles)):
            sides[component.role].append(smiles)
    del sides["product"][1:]
    fault = next((f"This row has no {r}." for r in ("product", "reactant") if not sides[r]), "")
    return Row(number, ">".join(map(".".join, sides.values())), fault, " ".join(repairs))


def reagent_names(table: Table, roles: Roles) -> list[list[Substance]]:
    """What each row's reagent columns hold."""
    columns = [substances(table, c) for c in components(table, roles) if c.role == "reagent"]
    rows = zip(*columns, strict=True) if columns else [()] * len(table.rows)
    return [[each for each in row if each.name] for row in rows]


def products_in(table: Table, roles: Roles) -> list[str]:
    """Each row's product as it was written, or nothing if the table has none."""
    columns = [each for each in components(table, roles) if each.role == "product"]
    return table.column(columns[0].structure or columns[0].column) if columns else []
