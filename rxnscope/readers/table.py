"""A file as text cells under named columns, and the search for its header."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

from rxnscope.chem.parsing import looks_like_reaction, looks_like_structure, shorten
from rxnscope.errors import InputError

MAX_BYTES = 1_000_000_000  # of a file, unpacked
MAX_CELLS = 100_000_000
MAX_COLUMNS = 5_000

_HEADER_WORDS = re.compile(
    r"\b(id|no|entry|well|name|note|smiles|reactions?|rxn|reactants?|substrate|products?|reagents?|"
    r"catalyst|ligand|base|solvent|additive|temp\w*|time|yield|conversion|class|label|position)\b"
)
_NUMBER = re.compile(r"[<>~]?\s*[-+]?[\d.,]+(e[-+]?\d+)?\s*%?", re.IGNORECASE)
_UNIT = re.compile(
    r"(mol|area|wt)? ?%|[°º]?[CF]|K|deg ?C|h|hrs?|min|s|eq(uiv)?\.?|[mµμunk]?(g|l|L|mol|M|m)|"
    r"mol/[lL]|bar|psi|rpm|SMILES|units?"
)
_TOTAL = re.compile(
    r"(grand )?(total|sum|mean|average|median|std\.? ?dev|count)s?:?", re.IGNORECASE
)
_ROWS_ABOVE_DATA = 30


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


def check_size(size: int, name: str) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{name} holds more than {MAX_BYTES // 10**6:,} MB. Split it into parts.")


def check_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise InputError(f"The table has more than {MAX_CELLS:,} cells. Split it into parts.")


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


def table_of(grid: list[list[str]], faults: dict[int, str] | None = None) -> Table:
    """Finds the header among a sheet's rows. Empty rows, and titles above the header, go."""
    faults = faults or {}
    filled = [at for at, row in enumerate(grid) if any(map(str.strip, row))]
    header = _header(grid, filled[:_ROWS_ABOVE_DATA])
    data = [at for at in filled if header is None or at > header]
    if header is None:
        sizes = Counter(len(grid[at]) for at in data).most_common(1)
        names = [""] * (sizes[0][0] if sizes else 1)
    else:
        names = [name.strip() for name in grid[header]]
        data = [at for at in data if grid[at] != grid[header]]  # repeated on each printed page
        if data and _only_units(units := [cell.strip(" ()[]") for cell in grid[data[0]]]):
            pairs = zip(names, units + [""] * len(names), strict=False)
            names, data = [f"{n} ({u})" if u.strip("-") else n for n, u in pairs], data[1:]
    check_cells(len(names) * len(data))
    table = Table(names, [])
    while len(data) > 1 and _is_total(grid[data[-1]]):
        label = next(filter(str.strip, grid[data.pop()]))
        table.notes.append(f'The row "{label}" below the table was left out.')
    for at in data:
        row, extra = grid[at][: len(names)], grid[at][len(names) :]
        if at in faults:
            table.faults[len(table.rows)] = faults[at]
        elif any(map(str.strip, extra)):
            table.faults[len(table.rows)] = (
                f"This row has {len(grid[at])} cells where the table has {len(names)} columns. "
                "Put quotes around a cell that holds the separator."
            )
            row[-1] = ",".join([row[-1], *extra])
        whole = len(grid[at]) == len(names)  # shared, not copied: a large file is held once
        table.rows.append(grid[at] if whole else row + [""] * (len(names) - len(row)))
    _name_columns(table)
    return table


def _only_units(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell.strip("-")]
    return len(cells) > 1 and all(map(_UNIT.fullmatch, filled))


def _is_total(row: list[str]) -> bool:
    label, *rest = (cell.strip() for cell in row if cell.strip())
    return bool(_TOTAL.fullmatch(label)) and all(map(_NUMBER.fullmatch, rest))


def _header(grid: list[list[str]], candidates: list[int]) -> int | None:
    """The most header-like row above the first structure; None if that is the first row."""
    best, best_score = None, 0.0
    for at in candidates:
        cells = [cell.strip() for cell in grid[at] if cell.strip()]
        if any(looks_like_reaction(cell) or looks_like_structure(cell) for cell in cells):
            break
        labels = {cell for cell in cells if not _NUMBER.fullmatch(cell)}
        known = [_HEADER_WORDS.search(words(c)) and len(c.split()) <= 4 for c in labels]
        score = len(labels) + sum(map(bool, known)) - (len(cells) - len(labels))
        # A lone line above one column of reactions is a header, unless it is a broken reaction.
        if score > best_score and not (len(cells) == 1 and ">" in cells[0]):
            best, best_score = at, score
    return best


def _name_columns(table: Table) -> None:
    """Drops columns with neither name nor contents, and gives the rest distinct names."""
    kept = [
        at for at, name in enumerate(table.columns) if name or any(row[at] for row in table.rows)
    ] or [0]
    if len(kept) < len(table.columns):
        table.rows = [[row[at] for at in kept] for row in table.rows]
    table.columns = distinct_names([table.columns[at] or f"column {at + 1}" for at in kept])


def distinct_names(given: list[str]) -> list[str]:
    if len(given) > MAX_COLUMNS:
        raise InputError(f"The table has more than {MAX_COLUMNS:,} columns.")
    if len({name.lower() for name in given} - {""}) == len(given):
        return given
    names: list[str] = []
    for at, name in enumerate(given, 1):
        names.append(unused_name(name or f"column {at}", names))
    return names


def unused_name(name: str, taken: list[str]) -> str:
    """Letter case does not tell names apart, as it does not in DuckDB or a spreadsheet."""
    lower, found, count = {each.lower() for each in taken}, name, 1
    while found.lower() in lower:
        found = f"{name} ({(count := count + 1)})"
    return found
