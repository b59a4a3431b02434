"""Text files: one reaction a line, or cells between commas, semicolons or tabs."""

import csv
import re
from collections import Counter
from collections.abc import Iterator

from rxnscope.chem.parsing import ARROW, looks_like_reaction
from rxnscope.readers.table import Table, table_of

_SEPARATORS = "\t;,|"
_EXTENSION = re.compile(r" \|[^|]*\|")
_LINES_A_CELL = 200
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
csv.field_size_limit(2**31 - 1)  # a long cell costs its row, where the reaction is parsed


def read_lines(text: str) -> Table:
    """One reaction a line; `#` starts a comment line. A tab starts the reaction's name."""
    lines = [line for raw in _LINE.findall(text) if (line := raw.strip()) and line[0] != "#"]
    if lines and re.match(r"(?i)(reaction|rxn|smiles)[\w ]*(\t|$)", lines[0]):
        return read_delimited("\n".join(lines))
    if any("\t" in line for line in lines):
        return Table(["reaction", "name"], [list(line.partition("\t")[::2]) for line in lines])
    return Table(["reaction"], [[line] for line in lines])


def read_lowe(text: str) -> Table:
    """Lowe's patent reactions. The 2013 files have no header."""
    table = read_delimited(text)
    names = ("ReactionSmiles", "PatentNumber", "ParagraphNum", "Year")
    for at, name in enumerate(names[: len(table.columns)]):
        if table.columns[at] == f"column {at + 1}":
            table.columns[at] = name
    return table


def read_delimited(text: str) -> Table:
    lines = [line for line in _LINE.findall(text) if not line.startswith("```")]
    declared = re.fullmatch(r"(?i)\"?sep=(.)\"?\s*", lines[0]) if lines else None
    lines = lines[1:] if declared else lines
    separator = declared[1] if declared else _separator(lines)
    grid: list[list[str]] = []
    faults: dict[int, str] = {}
    for cells, fault in _records(lines, separator or ","):
        if fault:
            faults[len(grid)] = fault
        if cells and cells[0].startswith("#") and not any(cells[1:]):
            continue
        grid.append(_rejoined(cells, separator) if separator else [",".join(cells)])
    return table_of(grid, faults)


def _separator(lines: list[str]) -> str:
    """The one that splits the most lines into the same number of cells; "" for one column."""
    sample = [_EXTENSION.sub("", line) for line in lines[:200] if line.strip()]
    best, best_score = "", (len(sample) / 2, 0)
    for separator in _SEPARATORS:
        rows = [_rejoined(cells, separator) for cells, _ in _records(sample, separator)]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        for width, count in widths.most_common(1):
            # Rows may lack their last, empty, cells; those count for a little less.
            score = ((count + 3 * widths.total()) / 4 * len(sample) / len(rows), width)
            if score > best_score:
                best, best_score = separator, score
    return best


def _records(lines: list[str], separator: str) -> Iterator[tuple[list[str], str]]:
    """Cells and fault of each record. A stray quote costs its own line and swallows no other."""
    at = 0
    while at < len(lines):
        line = lines[at]
        if '"' not in line:
            yield line.rstrip("\r\n").split(separator), ""
            at += 1
            continue
        ahead = (lines[index] for index in range(at, min(at + _LINES_A_CELL, len(lines))))
        reader = csv.reader(ahead, delimiter=separator, strict=True, skipinitialspace=True)
        try:
            cells = next(reader)
            if any(sum(map(looks_like_reaction, cell.splitlines())) > 1 for cell in cells):
                raise csv.Error
        except csv.Error:
            yield line.rstrip("\r\n").split(separator), "A quotation mark in this row is unmatched."
            at += 1
        else:
            yield cells, ""
            at += reader.line_num


def _rejoined(cells: list[str], separator: str) -> list[str]:
    """Mends a reaction that an unquoted separator split, in its CXSMILES or over its arrow."""
    for start, cell in enumerate(cells):
        if ">" not in cell:
            continue
        in_extension = cell.count("|") == 1 and separator != "|"
        over_arrow = len(ARROW.findall(cell)) == 1 and looks_like_reaction(cell + ">")
        for end in range(start + 1, len(cells) if in_extension or over_arrow else 0):
            if ("|" if in_extension else ">") in cells[end][0 if in_extension else 1 :]:
                whole = separator.join(cells[start : end + 1])
                return _rejoined([*cells[:start], whole, *cells[end + 1 :]], separator)
    return cells
