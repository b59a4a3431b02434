"""A file as text cells under named columns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

from rxnscope.chem.parsing import shorten
from rxnscope.errors import InputError
from rxnscope.readers.limits import check_cells, check_columns


@dataclass
class Table:
    columns: list[str]
    rows: list[list[str]]
    faults: dict[int, str] = field(default_factory=dict)  # why a row could not be split into cells
    notes: list[str] = field(default_factory=list)  # what was assumed about the whole file
    name: str = ""  # of its file
    sheets: list[str] = field(default_factory=list)  # of a workbook; the one that was read is first

    def column(self, name: str) -> list[str]:
        at = self.columns.index(name)
        return [row[at] for row in self.rows]

    def sample(self, name: str, size: int = 200) -> list[str]:
        """Distinct filled cells from all through a column."""
        at, step = self.columns.index(name), max(len(self.rows) // (20 * size), 1)
        cells = dict.fromkeys(row[at].strip() for row in self.rows[::step])
        distinct = [cell for cell in cells if cell]
        return distinct[:: max(len(distinct) // size, 1)]

    @classmethod
    def of_records(cls, records: list[dict[str, str]], faults: dict[int, str]) -> "Table":
        columns = list(dict.fromkeys(name for record in records for name in record))
        check_columns(len(columns))
        check_cells(len(columns) * len(records))
        rows = [[record.get(name, "") for name in columns] for record in records]
        return cls(distinct_names(columns), rows, faults)

    @classmethod
    def stacked(cls, tables: Sequence["Table"]) -> "Table":
        """One below another. Columns whose names differ only in case or spacing are one."""
        if len(tables) == 1:
            return tables[0]
        spelt: dict[str, str] = {}
        records: list[dict[str, str]] = []
        faults: dict[int, str] = {}
        for table in tables:
            names = [spelt.setdefault("".join(c.split()).lower(), c) for c in table.columns]
            names = distinct_names(names)  # two columns of one file stay two
            faults |= {len(records) + at: fault for at, fault in table.faults.items()}
            records += [dict(zip(names, row, strict=True)) for row in table.rows]
        whole = cls.of_records(records, faults)
        whole.name = ", ".join(table.name for table in tables)
        whole.notes = [note for table in tables for note in table.notes]
        return whole

    def split(self, like: Sequence["Table"]) -> list["Table"]:
        """Undoes `stacked`, keeping the columns."""
        ends = accumulate((len(table.rows) for table in like), initial=0)
        return [Table(self.columns, self.rows[start:end]) for start, end in pairwise(ends)]


def named_column(table: Table, name: str) -> str:
    """The column with this name, whatever its letter case and spacing."""
    found = [c for c in table.columns if c == name] or [
        c for c in table.columns if words(c) == words(name)
    ]
    if len(found) != 1:
        listed = shorten(", ".join(table.columns), 400)
        raise InputError(f'There is no column "{name}". The columns are: {listed}.')
    return found[0]


def words(name: str) -> str:
    """A column's name as lower-case words: `Reactant_1_SMILES` is "reactant 1 smiles"."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z]|[A-Z]{2})|(?<=[A-Za-z]{2})(?=\d)", " ", name)
    return " ".join(re.findall(r"[a-z0-9]+|%", spaced.lower()))


def distinct_names(given: Sequence[str]) -> list[str]:
    """Letter case does not tell names apart, as it does not in DuckDB or a spreadsheet."""
    names: dict[str, str] = {}
    counts: dict[str, int] = {}
    for at, name in enumerate(given, 1):
        found = stem = name or f"column {at}"
        while found.lower() in names:
            counts[stem.lower()] = count = counts.get(stem.lower(), 1) + 1
            found = f"{stem} ({count})"
        names[found.lower()] = found
    return list(names.values())


def unused_name(name: str, taken: Sequence[str]) -> str:
    return distinct_names([*taken, name])[-1]
