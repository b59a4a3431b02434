"""Results as a table on a terminal, CSV, JSON Lines, Parquet or a workbook."""

import csv
import json
import re
import types
import typing
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import fields
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

from rxnscope.errors import InputError
from rxnscope.files import written_whole

Line = Mapping[str, Any]
# Each column's name and type; `list` is a vector, and `object` anything else nested.
Columns = Mapping[str, type]
SUFFIXES = (".csv", ".jsonl", ".parquet", ".xlsx")
_SHEET_ROWS, _CELL_CHARACTERS = 1_048_575, 32_767
_WIDEST = 1000  # one very long cell does not pad every other row
_PLAIN_NUMBER = re.compile(r"[-+]?[\d.,]+([eE][-+]?\d+)?\s*%?|-+")


def columns_of(kind: type) -> dict[str, type]:
    """From a result's fields; `yield_` is the column `yield`."""
    import numpy as np

    hints, found = typing.get_type_hints(kind, localns={"np": np}), {}
    for field in fields(kind):
        hint = hints[field.name]
        if typing.get_origin(hint) in (typing.Union, types.UnionType):
            hint = typing.get_args(hint)[0]
        hint = str if typing.get_origin(hint) is typing.Literal else hint
        plain = hint in (int, float, str)
        found[field.name.rstrip("_")] = hint if plain else list if hint is np.ndarray else object
    return found


def line_of(result: object) -> dict[str, Any]:
    return {name.rstrip("_"): value for name, value in vars(result).items()}


def beside(ours: Sequence[str], theirs: Sequence[str]) -> list[str]:
    """Names for the user's columns beside ours; one that clashes gets "input" before it."""
    taken, found = {name.lower() for name in ours}, []
    others = {name.lower() for name in theirs}
    for name in theirs:
        while name.lower() in taken:
            name = f"input {name}"
            taken |= {name.lower()} & others
        taken.add(name.lower())
        found.append(name)
    return found


def with_input(
    results: Iterable[Any], kind: type, columns: Sequence[str], rows: Sequence[Sequence[str]]
) -> tuple[Iterator[Line], Columns]:
    """Each result, then the cells of the row that it answers, unchanged."""
    ours = columns_of(kind)
    own = beside(list(ours), columns)
    lines = (line_of(r) | dict(zip(own, rows[r.row - 1], strict=False)) for r in results)
    return lines, ours | dict.fromkeys(own, str)


def of_plate(columns: Sequence[str], rows: Sequence[Sequence[str]]) -> tuple[list[Line], Columns]:
    kinds = {name: float if name in ("prediction", "lower", "upper") else str for name in columns}
    return [
        {n: kinds[n](cell) for n, cell in zip(columns, row, strict=True)} for row in rows
    ], kinds


def write_file(lines: Iterable[Line], columns: Columns, path: Path) -> None:
    """Whole or not at all, in the format that the extension names."""
    suffix = check_suffix(path)
    with written_whole(path) as temporary:
        if suffix == ".parquet":
            _write_parquet(lines, columns, temporary)
        elif suffix == ".xlsx":
            _write_workbook(lines, columns, temporary)
        else:
            with temporary.open("w", encoding="utf-8", newline="") as file:
                (write_csv if suffix == ".csv" else write_json)(lines, columns, file)


def check_suffix(path: Path) -> str:
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"An output file's name must end in one of {', '.join(SUFFIXES)}.")
    return path.suffix.lower()


def write_json(lines: Iterable[Line], columns: Columns, file: TextIO) -> None:
    for line in lines:
        file.write(_json({name: line[name] for name in columns}) + "\n")


def write_csv(lines: Iterable[Line], columns: Columns, file: TextIO) -> None:
    plain = csv.writer(file, lineterminator="\n")
    quoting = csv.writer(file, lineterminator="\n", quoting=csv.QUOTE_ALL)
    for row in chain([list(columns)], ([_flat(line[name]) for name in columns] for line in lines)):
        # The plain writer leaves a lone carriage return bare, where it would end the row.
        bare = any(isinstance(cell, str) and "\r" in cell for cell in row)
        (quoting if bare else plain).writerow(map(_inert, row))


def write_table(lines: Iterable[Line], columns: Columns, file: TextIO) -> None:
    """Aligned for reading, in pages so that long output starts at once. Nothing is cut short."""
    for page in _pages(lines, 1000):
        cells = [[_printable(line[name]) for name in columns] for line in page]
        names = [_printable(name) for name in columns]
        widths = [min(max(map(len, column)), _WIDEST) for column in zip(names, *cells, strict=True)]
        # Long text goes last, where it cannot push the numbers off the screen.
        order = sorted(range(len(names)), key=lambda at: max(widths[at], 50))
        shown = [at for at in order if any(row[at] for row in cells)]
        for row in (names, *cells):
            file.write("  ".join(row[at].ljust(widths[at]) for at in shown).rstrip() + "\n")


def arrow_table(lines: Sequence[Line], columns: Columns) -> Any:
    """Anything nested, other than a vector, becomes JSON."""
    import pyarrow as pa

    kinds = {int: pa.int64(), float: pa.float64(), list: pa.list_(pa.float32())}
    schema = pa.schema([(name, kinds.get(kind, pa.string())) for name, kind in columns.items()])
    values = [
        [_flat(line[name]) if kind is object else line[name] for line in lines]
        for name, kind in columns.items()
    ]
    return pa.table(values, schema=schema)


def _write_parquet(lines: Iterable[Line], columns: Columns, path: Path) -> None:
    import pyarrow.parquet as pq

    schema = arrow_table([], columns).schema
    texts = [name for name, kind in columns.items() if kind is str]  # floats never repeat
    with pq.ParquetWriter(path, schema, compression="zstd", use_dictionary=texts) as writer:
        for page in _pages(lines, 20_000):
            writer.write_table(arrow_table(page, columns))


def _write_workbook(lines: Iterable[Line], columns: Columns, path: Path) -> None:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    book = Workbook(path, {"constant_memory": True})
    sheet = book.add_worksheet()
    sheet.freeze_panes(1, 0)
    for column, name in enumerate(columns):
        sheet.write_string(0, column, name)
    for row, line in enumerate(lines, 1):
        for column, name in enumerate(columns):
            value = _flat(line[name])
            if row > _SHEET_ROWS or (isinstance(value, str) and len(value) > _CELL_CHARACTERS):
                raise InputError("The result is too large for a workbook. Write .csv or .parquet.")
            if value is not None:  # `write` would make formulas and links of some text
                (sheet.write_string if isinstance(value, str) else sheet.write)(row, column, value)
    try:
        book.close()
    except FileCreateError as cause:
        raise cause.args[0] from None


def _pages(lines: Iterable[Line], size: int) -> Iterator[list[Line]]:
    remaining = iter(lines)
    while page := list(islice(remaining, size)):
        yield page


def _json(value: object) -> str:
    def plain(item: Any) -> object:
        return item.astype(float).round(6).tolist() if hasattr(item, "tolist") else line_of(item)

    return json.dumps(value, ensure_ascii=False, default=plain)


def _flat(value: Any) -> Any:
    return value if value is None or isinstance(value, str | int | float) else _json(value)


def _inert(value: Any) -> Any:
    """A leading apostrophe stops a spreadsheet from running text as a formula."""
    risky = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if risky and not _PLAIN_NUMBER.fullmatch(value) else value


def _printable(value: Any) -> str:
    """Control characters in a user's cell must not reach the terminal."""
    text = "" if value is None else str(_flat(value))
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)
