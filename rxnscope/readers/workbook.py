"""One sheet of an XLSX workbook, with each cell as the chemist sees it."""

import io
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, time
from typing import Any

from rxnscope.chem.parsing import looks_like_reaction, looks_like_structure, shorten
from rxnscope.errors import InputError
from rxnscope.readers.header import table_of
from rxnscope.readers.limits import check_cells, check_columns, check_rows, check_size, limited
from rxnscope.readers.table import Table

# Parsed XML is many times its own size, so a large part may not be packed tighter than sheets are.
MAX_PACKING, _SMALL_PART = 300, 20_000_000
_MERGE = re.compile(rb"""mergeCell ref=["']([A-Z]{1,3})(\d{1,7}):[A-Z]{1,3}(\d{1,7})["']""")
Merges = dict[int, dict[int, int]]  # from a top row and a column to the bottom row


def read_workbook(data: bytes, name: str, chosen: str | None) -> Table:
    from openpyxl import load_workbook

    try:
        _check_parts(data, name)
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions that it skips
            sheets = load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets
            sheet = _named(sheets, chosen) if chosen else max(sheets, key=_promise)
            grid = list(limited(_rows(sheet, None, _merges(sheet))))
    except (InputError, MemoryError):
        raise
    except Exception as cause:  # openpyxl meets damage with errors of every kind
        raise InputError(f"{name} is not a whole XLSX workbook ({shorten(str(cause))}).") from None
    width = max(map(len, grid), default=0)
    check_cells(width * len(grid))
    for row in grid:
        row += [""] * (width - len(row))
    table = table_of(grid)
    table.sheets = [sheet.title, *(each.title for each in sheets if each is not sheet)]
    if len(sheets) > 1 and not chosen:
        others = ", ".join(table.sheets[1:])
        table.notes.append(f'The sheet "{sheet.title}" was read. The others are: {others}.')
    return table


def _check_parts(data: bytes, name: str) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = archive.infolist()
    check_size(sum(part.file_size for part in parts))
    if any(part.file_size > max(MAX_PACKING * part.compress_size, _SMALL_PART) for part in parts):
        raise InputError(f"{name} unpacks to over {MAX_PACKING} times its size. Save it as CSV.")


def _named(sheets: list[Any], chosen: str) -> Any:
    wanted = chosen.strip().casefold()
    found = [sheet for sheet in sheets if sheet.title.strip().casefold() == wanted]
    found += [sheet for number, sheet in enumerate(sheets, 1) if str(number) == wanted]
    if not found:
        titles = ", ".join(sheet.title for sheet in sheets)
        raise InputError(f'There is no sheet "{chosen}". The sheets are: {titles}.')
    return found[0]


def _promise(sheet: Any) -> tuple[bool, ...]:
    """A cover sheet, or a list of reagents, often comes before the data."""
    grid = list(limited(_rows(sheet, 40, {})))
    cells = [cell for row in grid for cell in row]
    return (
        sheet.sheet_state == "visible",
        any(map(looks_like_reaction, cells)),
        any(re.search(r"(?i)yield|conv|prod|area", cell) for cell in cells if len(cell) < 40),
        any(map(looks_like_structure, cells)),
        sum(sum(map(bool, row)) > 1 for row in grid) > 2,
    )


def _merges(sheet: Any) -> Merges:
    """From the XML itself, since openpyxl gives them only for a sheet that it holds whole."""
    from openpyxl.utils import column_index_from_string

    found: Merges = defaultdict(dict)
    with sheet._get_source() as source:
        tail = b""
        while piece := source.read(2**20):
            for column, top, bottom in _MERGE.findall(tail + piece):
                found[int(top)][column_index_from_string(column.decode()) - 1] = int(bottom)
            tail = piece[-50:]
    return found


def _rows(sheet: Any, last: int | None, merges: Merges) -> Iterator[list[str]]:
    """Those with something in them. A cell that is merged down several rows is in each."""
    sheet.reset_dimensions()  # many programs write a wrong size
    count = 0
    spans: dict[int, tuple[int, str]] = {}  # from a column to the bottom row and the text
    for number, row in enumerate(sheet.iter_rows(max_row=last), 1):
        check_rows(number)
        if not row:
            continue
        check_cells(count := count + max(len(row), len(spans)))
        texts = {at: _text(cell) for at, cell in enumerate(row) if cell.value is not None}
        if texts:
            spans = {at: span for at, span in spans.items() if number <= span[0]}
            texts = {at: text for at, (_, text) in spans.items()} | texts
            spans |= {at: (e, texts[at]) for at, e in merges.get(number, {}).items() if at in texts}
            check_columns(width := max(texts) + 1)
            yield [texts.get(at, "") for at in range(width)]


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, bool) or not isinstance(value, int | float):
        return "" if value is None else str(value)
    if "%" in re.sub(r'"[^"]*"|\\.', "", cell.number_format):  # a quoted % does not multiply
        return f"{100 * value:.13g}%"
    if re.fullmatch("00+", cell.number_format) and value == int(value):
        return f"{int(value):0{len(cell.number_format)}}"
    return str(value) if isinstance(value, int) else f"{value:.15g}"
