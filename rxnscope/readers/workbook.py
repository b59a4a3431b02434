"""One sheet of an XLSX workbook, with each cell as the chemist sees it."""

import io
import re
import warnings
import zipfile
import zlib
from datetime import datetime, time
from typing import Any

from rxnscope.chem.parsing import looks_like_reaction, looks_like_structure
from rxnscope.errors import InputError
from rxnscope.readers.table import Table, check_cells, check_size, table_of

_DAMAGE = (zipfile.BadZipFile, zlib.error, KeyError, ValueError, TypeError, SyntaxError, OSError)


def read_workbook(data: bytes, name: str, chosen: str | None) -> Table:
    from openpyxl import load_workbook

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            check_size(sum(member.file_size for member in archive.infolist()), name)
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions that it skips
            sheets = load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets
            sheet = _named(sheets, chosen) if chosen else max(sheets, key=_promise)
            table = table_of(_grid(sheet, None))
    except _DAMAGE as cause:
        raise InputError(f"{name} is not a whole XLSX workbook ({cause}).") from None
    table.sheets = [sheet.title, *(each.title for each in sheets if each is not sheet)]
    if len(sheets) > 1 and not chosen:
        others = ", ".join(table.sheets[1:])
        table.notes.append(f'The sheet "{sheet.title}" was read. The others are: {others}.')
    return table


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
    grid = _grid(sheet, 40)
    cells = [cell for row in grid for cell in row]
    return (
        sheet.sheet_state == "visible",
        any(map(looks_like_reaction, cells)),
        any(re.search(r"(?i)yield|conv|prod|area", cell) for cell in cells if len(cell) < 40),
        any(map(looks_like_structure, cells)),
        sum(sum(map(bool, row)) > 1 for row in grid) > 2,
    )


def _grid(sheet: Any, rows: int | None) -> list[list[str]]:
    sheet.reset_dimensions()  # many programs write a wrong size
    grid, cells = [], 0
    for row in sheet.iter_rows(max_row=rows):
        check_cells(cells := cells + len(row) + 1)
        grid.append([_text(cell) for cell in row])
    width = max(map(len, grid), default=0)
    check_cells(width * sum(map(bool, grid)))
    return [row + [""] * (width - len(row)) for row in grid if row]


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
