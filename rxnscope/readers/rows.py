"""The rows that every command works through, from a reaction, a list, a file or a stream."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from rxnscope.chem.parsing import looks_like_reaction, shorten
from rxnscope.errors import InputError
from rxnscope.readers.formats import Reading, read_path, read_stream
from rxnscope.readers.table import Table, words

Source = str | os.PathLike[str] | Iterable[str]


class Row(NamedTuple):
    number: int  # data rows count from 1
    text: str
    fault: str = ""  # why the row has no reaction to parse


def table_from(source: Source, reading: Reading) -> Table:
    """A string is standard input if it is "-", a file if one has that name, or else a reaction."""
    if isinstance(source, os.PathLike):
        return read_path(Path(source), reading)
    if not isinstance(source, str):
        return Table(["reaction"], [[text if isinstance(text, str) else ""] for text in source])
    if source == "-":
        return read_stream(sys.stdin.buffer, "Standard input.smi", reading)
    if os.path.exists(source) or _is_file_name(source):  # noqa: PTH110 (Path fails on long names)
        return read_path(Path(source), reading)
    return Table(["reaction"], [[source]])


def _is_file_name(text: str) -> bool:
    suffix = text.rpartition(".")[2].lower()
    return ">" not in text and suffix in ("csv", "tsv", "txt", "smi", "gz")


def rows_of(table: Table, reading: Reading) -> list[Row]:
    column = reaction_column(table, reading.column)
    cells = enumerate(table.column(column))
    return [Row(at + 1, text, table.faults.get(at, "")) for at, text in cells]


def named_column(table: Table, name: str) -> str:
    """The column with this name, whatever its letter case and spacing."""
    found = [c for c in table.columns if c == name] or [
        c for c in table.columns if words(c) == words(name)
    ]
    if len(found) != 1:
        listed = shorten(", ".join(table.columns), 400)
        raise InputError(f'There is no column "{name}". The columns are: {listed}.')
    return found[0]


def reaction_column(table: Table, chosen: str | None) -> str:
    if chosen:
        return named_column(table, chosen)
    if len(table.columns) == 1:
        return table.columns[0]
    scores = {}
    for name in table.columns:
        cells = table.sample(name)
        share = sum(map(looks_like_reaction, cells)) / max(len(cells), 1)
        called = words(name).removesuffix(" smiles") in ("reaction", "reactions", "rxn")
        scores[name] = (share > 0.5, share > 0, called)
    best = max(scores, key=lambda name: scores[name])
    if not scores[best][1]:
        raise InputError("No column holds reaction SMILES (reactants>>product).")
    return best
