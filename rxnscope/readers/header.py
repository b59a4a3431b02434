"""From a sheet's cells to a table: which row is the header, and which rows are data."""

import re
from collections import Counter
from itertools import zip_longest

from rxnscope.chem.parsing import looks_like_reaction, looks_like_structure, shorten
from rxnscope.readers.limits import MAX_COLUMNS, check_cells, check_columns
from rxnscope.readers.table import Table, distinct_names, words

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


def table_of(grid: list[list[str]], faults: dict[int, str] | None = None) -> Table:
    """Finds the header among a sheet's rows. Empty rows, and titles above the header, go."""
    faults = faults or {}
    filled = [at for at, row in enumerate(grid) if any(map(str.strip, row))]
    header = _header(grid, filled[:_ROWS_ABOVE_DATA])
    data = [at for at in filled if header is None or at > header]
    notes = []
    if header is None:
        sizes = Counter(len(grid[at]) for at in data).most_common(1)
        check_columns(width := sizes[0][0] if sizes else 1)
        names = [""] * width
    else:
        names = _names(grid[header])
        data = [at for at in data if grid[at] != grid[header]]  # repeated on each printed page
        if data and (with_units := _with_units(names, grid[data[0]])):
            names, data = with_units, data[1:]
        if above := filled.index(header):
            more = f", with {above - 1} more" * (above > 1)
            notes.append(
                f'The row "{_label(grid[filled[0]])}" above the header was left out{more}.'
            )
    while len(data) > 1 and _is_total(grid[data[-1]]):
        notes.append(f'The row "{_label(grid[data.pop()])}" below the table was left out.')
    check_cells(len(names) * len(data))
    table = Table(names, [], notes=notes)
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


def _names(row: list[str]) -> list[str]:
    if any(map(str.strip, row[MAX_COLUMNS:])):  # a spreadsheet may pad a line to its full width
        check_columns(len(row))
    return [name.strip() for name in row[:MAX_COLUMNS]]


def _with_units(names: list[str], row: list[str]) -> list[str] | None:
    """None unless the row holds only units, rules, and names that are merged down into it."""
    pairs = list(zip_longest(names, row, fillvalue=""))
    units = ["" if cell.strip() == name else cell.strip(" ()[]") for name, cell in pairs]
    if len(row) < 2 or not all(_UNIT.fullmatch(unit) for unit in units if unit.strip("-")):
        return None
    return [f"{n} ({u})" if u.strip("-") else n for n, u in zip(names, units, strict=False)]


def _label(row: list[str]) -> str:
    return shorten(next(filter(str.strip, row)).strip())


def _is_total(row: list[str]) -> bool:
    label, *rest = (cell.strip() for cell in row if cell.strip())
    return bool(_TOTAL.fullmatch(label)) and all(map(_NUMBER.fullmatch, rest))


def _header(grid: list[list[str]], candidates: list[int]) -> int | None:
    """The most header-like row above the first structure; None if that is the first row."""
    best, best_score, best_known = None, 0, 0
    for at in candidates:
        cells = [cell.strip() for cell in grid[at] if cell.strip()]
        check_columns(len(cells))
        if any(looks_like_reaction(cell) or looks_like_structure(cell) for cell in cells):
            break
        labels = {cell for cell in cells if not _NUMBER.fullmatch(cell)}
        known = sum(len(c.split()) <= 4 and bool(_HEADER_WORDS.search(words(c))) for c in labels)
        score = len(labels) + known - sum(cell not in labels for cell in cells)
        # Neither a first row whose reaction is broken nor a wordy one may pass for the header.
        like_data = not known and any(">>" in c or _NUMBER.fullmatch(c) for c in cells)
        like_data |= (len(cells) == 1 and ">" in cells[0]) or best_known > max(known, 1)
        if score > best_score and not like_data:
            best, best_score, best_known = at, score, known
    return best


def _name_columns(table: Table) -> None:
    """Drops columns with neither name nor contents, and gives the rest distinct names."""
    kept = [
        at for at, name in enumerate(table.columns) if name or any(row[at] for row in table.rows)
    ] or [0]
    if len(kept) < len(table.columns):
        table.rows = [[row[at] for at in kept] for row in table.rows]
    table.columns = distinct_names([table.columns[at] or f"column {at + 1}" for at in kept])
