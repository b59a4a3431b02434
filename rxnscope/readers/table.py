"""A file as text cells under named columns, and the search for its header."""

import re
from collections import Counter
from dataclasses import dataclass, field

from rxnscope.chem.parsing import looks_like_reaction, looks_like_structure

_HEADER_WORDS = re.compile(
    r"\b(id|no|entry|well|name|note|smiles|reactions?|rxn|reactants?|substrate|products?|reagents?|"
    r"catalyst|ligand|base|solvent|additive|temp\w*|time|yield|conversion|class|label|position)\b"
)
_NUMBER = re.compile(r"[<>~]?\s*[-+]?[\d.,]+(e[-+]?\d+)?\s*%?", re.IGNORECASE)
_ROWS_ABOVE_DATA = 30


@dataclass
class Table:
    columns: list[str]
    rows: list[list[str]]
    faults: dict[int, str] = field(default_factory=dict)  # why a row could not be split into cells
    notes: list[str] = field(default_factory=list)  # what was assumed about the whole file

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
        return cls(columns, [[r.get(name, "") for name in columns] for r in records], faults)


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
    table = Table(names, [])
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
        table.rows.append(row + [""] * (len(names) - len(row)))
    _name_columns(table)
    return table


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
    names: list[str] = []
    for at in kept:
        names.append(unused_name(table.columns[at] or f"column {at + 1}", names))
    table.columns = names


def unused_name(name: str, taken: list[str]) -> str:
    """Letter case does not tell names apart, as it does not in DuckDB or a spreadsheet."""
    lower, found, count = {each.lower() for each in taken}, name, 1
    while found.lower() in lower:
        found = f"{name} ({(count := count + 1)})"
    return found
