"""Opens a file with the reader that its name calls for."""

import gzip
import io
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, cast

from rxnscope.errors import InputError
from rxnscope.readers.delimited import read_delimited, read_lines, read_lowe
from rxnscope.readers.limits import MAX_LINE, check_length, check_size
from rxnscope.readers.mdl import read_mdl
from rxnscope.readers.ord import read_ord, read_ord_text
from rxnscope.readers.parquet import read_parquet
from rxnscope.readers.reading import Reading
from rxnscope.readers.table import Table
from rxnscope.readers.workbook import read_workbook

_TEXT_READERS = {
    **dict.fromkeys(("csv", "tsv", "txt", "tab", "surf"), read_delimited),
    **dict.fromkeys(("smi", "smiles"), read_lines),
    **dict.fromkeys(("rxn", "rdf", "rd"), read_mdl),
    "rsmi": read_lowe,
    "pbtxt": read_ord_text,
}
SUFFIXES = (*_TEXT_READERS, "xlsx", "xlsm", "parquet", "pb", "gz")
_RESAVE = ("xls", "xlsb", "ods", "numbers", "zip", "json", "jsonl", "sdf", "cdx", "cdxml", "pdf")


def read_path(path: Path, reading: Reading) -> Table:
    try:
        with path.open("rb") as file:
            return read_stream(file, path.name, reading)
    except OSError as cause:
        raise InputError(f"{path} cannot be read: {cause.strerror or cause}.") from None


def read_stream(file: BinaryIO, name: str, reading: Reading) -> Table:
    suffix = Path(name.lower().removesuffix(".gz")).suffix[1:]
    if suffix in _RESAVE:
        raise InputError(f"A .{suffix} file cannot be read. Save it as CSV, XLSX or RDF.")
    try:
        file = _unpacked(file, name)
        if suffix in ("xlsx", "xlsm"):
            table = read_workbook(file.read(), name, reading.sheet)
        elif suffix == "parquet":
            table = read_parquet(file.read(), name)
        elif suffix == "pb":
            table = read_ord(file)
        else:
            table = _TEXT_READERS.get(suffix, read_delimited)(_lines(file, name, reading.encoding))
    except (gzip.BadGzipFile, EOFError, zlib.error) as cause:
        raise InputError(f"{name} is not a whole gzip file ({cause}).") from None
    if not table.rows:
        raise InputError(f"{name} has no rows.")
    table.name = name
    return table


def _unpacked(file: BinaryIO, name: str) -> BinaryIO:
    """A file is measured before any of it is kept; a pipe is measured by `_lines`."""
    packed = name.lower().endswith(".gz")
    if file.seekable():
        start = file.tell()
        check_size(file.seek(0, io.SEEK_END) - start)
        file.seek(start)
        if packed:
            with gzip.GzipFile(fileobj=file) as trial:
                while trial.read(2**20):
                    check_size(trial.tell())
            file.seek(start)
    return cast(BinaryIO, io.BufferedReader(gzip.GzipFile(fileobj=file))) if packed else file


def _lines(file: BinaryIO, name: str, encoding: str) -> Iterator[str]:
    """Each with its ending, and without the byte-order mark that a file may start with."""
    try:
        text = io.TextIOWrapper(file, encoding, newline="")
    except LookupError:
        raise InputError(f'"{encoding}" is not the name of a text encoding.') from None
    number = size = 0
    try:
        while line := text.readline(MAX_LINE + 1):
            check_length(len(line), "Line", number := number + 1)
            check_size(size := size + len(line))
            yield line.removeprefix("\ufeff")  # on any line, since files get joined
    except UnicodeError:
        raise InputError(
            f"{name} is not {encoding.upper()} text. Save it as UTF-8, or name its encoding: "
            "choose it in the app, or add --encoding cp1252 or --encoding utf-16 to the command."
        ) from None
    finally:
        if not file.closed:
            text.detach()  # or it would close the caller's file
