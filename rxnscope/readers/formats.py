"""Opens a file with the reader that its name calls for."""

import gzip
import zlib
from pathlib import Path
from typing import BinaryIO

from rxnscope.errors import InputError
from rxnscope.readers.delimited import read_delimited, read_lines, read_lowe
from rxnscope.readers.mdl import read_mdl
from rxnscope.readers.ord import read_ord
from rxnscope.readers.parquet import read_parquet
from rxnscope.readers.reading import Reading
from rxnscope.readers.table import MAX_BYTES, Table, check_size
from rxnscope.readers.workbook import read_workbook

_TEXT_READERS = {
    **dict.fromkeys(("csv", "tsv", "txt", "tab", "surf"), read_delimited),
    **dict.fromkeys(("smi", "smiles"), read_lines),
    **dict.fromkeys(("rxn", "rdf", "rd"), read_mdl),
    "rsmi": read_lowe,
    "pbtxt": read_ord,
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
    if suffix in ("xlsx", "xlsm"):
        table = read_workbook(_unpacked(file, name), name, reading.sheet)
    elif suffix == "parquet":
        table = read_parquet(_unpacked(file, name), name)
    elif suffix == "pb":
        table = read_ord(_unpacked(file, name))
    else:
        read = _TEXT_READERS.get(suffix, read_delimited)
        table = read(_decoded(_unpacked(file, name), name, reading.encoding))
    if not table.rows:
        raise InputError(f"{name} has no rows.")
    table.name = name
    return table


def _unpacked(file: BinaryIO, name: str) -> bytes:
    source = gzip.GzipFile(fileobj=file) if name.lower().endswith(".gz") else file
    pieces, size = [], 0
    try:
        while size <= MAX_BYTES and (piece := source.read(2**24)):
            pieces.append(piece)
            size += len(piece)
    except (gzip.BadGzipFile, EOFError, zlib.error) as cause:
        raise InputError(f"{name} is not a whole gzip file ({cause}).") from None
    check_size(size, name)
    return b"".join(pieces)


def _decoded(data: bytes, name: str, encoding: str) -> str:
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except UnicodeError:
        raise InputError(
            f"{name} is not {encoding.upper()} text. Save it as UTF-8, or name its encoding, "
            "as in --encoding cp1252 or --encoding utf-16."
        ) from None
    except LookupError:
        raise InputError(f'"{encoding}" is not the name of a text encoding.') from None
