"""Text files: one reaction a line, or cells between commas, semicolons or tabs."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from rxnscope.chem.parsing import ARROW, looks_like_reaction
from rxnscope.readers.header import table_of
from rxnscope.readers.limits import MAX_LINE, MAX_ROWS, check_cells, check_rows
from rxnscope.readers.table import Table, distinct_names

_SEPARATORS = "\t;,|"
_DECLARED = re.compile(r'"?sep=([^"\r\n ])"?\s*', re.IGNORECASE)
_COMMENT = re.compile(r"#(?!N/A|[A-Z/0]+[!?])")  # a spreadsheet's error stands for a row
_EXTENSION = re.compile(r" \|[^|]*\|")
_LINES_A_CELL = 200
_SAMPLE_LINES, _SAMPLE_WIDTH = 200, 20_000
csv.field_size_limit(MAX_LINE)  # a long cell costs its row, where the reaction is parsed


def read_lines(source: Iterable[str]) -> Table:
    """One reaction a line; `#` starts a comment line. A tab starts the reaction's name."""
    lines = [line for raw in _listed(source) if (line := raw.strip()) and not _COMMENT.match(line)]
    if lines and re.match(r"(?i)(reaction|rxn|smiles)[\w ]*(\t|$)", lines[0]):
        return read_delimited(f"{line}\n" for line in lines)
    if any("\t" in line for line in lines):
        return Table(["reaction", "name"], [list(line.partition("\t")[::2]) for line in lines])
    return Table(["reaction"], [[line] for line in lines])


def read_lowe(source: Iterable[str]) -> Table:
    """Lowe's patent reactions. The 2013 files have no header."""
    table = read_delimited(source)
    names = ("ReactionSmiles", "PatentNumber", "ParagraphNum", "Year")
    for at, name in enumerate(names[: len(table.columns)]):
        if table.columns[at] == f"column {at + 1}":
            table.columns[at] = name
    table.columns = distinct_names(table.columns)
    return table


def read_delimited(source: Iterable[str]) -> Table:
    lines = [line for line in _listed(source) if not line.startswith("```")]
    declared = _DECLARED.fullmatch(lines[0]) if lines else None
    lines = lines[1:] if declared else lines
    separator = declared[1] if declared else _separator(lines)
    check_cells(sum(line.count(separator or ",") + 1 for line in lines if '"' not in line))
    grid: list[list[str]] = []
    faults: dict[int, str] = {}
    count = 0
    for cells, fault in _records(lines, separator or ","):
        check_cells(count := count + len(cells))
        if cells and _COMMENT.match(cells[0]) and not any(cells[1:]):
            continue
        if fault:
            faults[len(grid)] = fault
        grid.append(_rejoined(cells, separator) if separator else [",".join(cells)])
    return table_of(grid, faults)


def _listed(source: Iterable[str]) -> list[str]:
    lines = list(islice(source, MAX_ROWS + 1))
    check_rows(len(lines))
    return lines


def _separator(lines: list[str]) -> str:
    """The one that splits the most lines into the same number of cells; "" for one column."""
    filled = (line for line in lines if line.strip() and not line.startswith("# "))
    sample = [_EXTENSION.sub("", line)[:_SAMPLE_WIDTH] for line in islice(filled, _SAMPLE_LINES)]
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
            if reader.line_num > 1 and _swallows(
                cells, lines[at : at + reader.line_num], separator
            ):
                raise csv.Error
        except csv.Error:
            yield line.rstrip("\r\n").split(separator), "A quotation mark in this row is unmatched."
            at += 1
        else:
            yield cells, ""
            at += reader.line_num


def _swallows(cells: list[str], lines: list[str], separator: str) -> bool:
    """Whether a record of several lines is several rows, between two stray quotes."""
    rows = sum(separator in line and looks_like_reaction(line) for line in lines)
    split = [cell.splitlines() for cell in cells]
    own = sum(len(parts) == 1 and looks_like_reaction(parts[0]) for parts in split)
    return rows > max(own, 1) or any(sum(map(looks_like_reaction, parts)) > 1 for parts in split)


def _rejoined(cells: list[str], separator: str) -> list[str]:
    """Mends a reaction that an unquoted separator split, in its CXSMILES or over its arrow."""
    mended: list[str] = []
    absent = set()  # marks that no later cell has, so that a wide row is searched once
    at = 0
    while at < len(cells):
        cell, at = cells[at], at + 1
        for mark, skip in ((">", 1), ("|", 0)) if ">" in cell else ():
            if mark in absent or _awaited(cell, separator) != mark:
                continue
            end = next((k for k in range(at, len(cells)) if mark in cells[k][skip:]), None)
            if end is None:
                absent.add(mark)
            else:
                cell, at = separator.join([cell, *cells[at : end + 1]]), end + 1
        mended.append(cell)
    return mended


def _awaited(cell: str, separator: str) -> str:
    """The mark that would complete the reaction in a cell, if it is cut short."""
    if cell.count("|") == 1 and separator != "|":
        return "|"
    return ">" if len(ARROW.findall(cell)) == 1 and looks_like_reaction(cell + ">") else ""
