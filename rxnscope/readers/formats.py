"""Opens a file with the reader that its name calls for."""

import gzip
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from rxnscope.errors import InputError
from rxnscope.readers.delimited import read_delimited, read_lines
from rxnscope.readers.table import Table

MAX_BYTES = 1_000_000_000


@dataclass(frozen=True)
class Reading:
    """What a user may say about how to read a file."""

    column: str | None = None
    encoding: str = "utf-8"


def read_path(path: Path, reading: Reading) -> Table:
    try:
        with path.open("rb") as file:
            return read_stream(file, path.name, reading)
    except OSError as cause:
        raise InputError(f"{path} cannot be read: {cause.strerror or cause}.") from None


def read_stream(file: BinaryIO, name: str, reading: Reading) -> Table:
    packed = name.lower().endswith(".gz")
    try:
        data = (gzip.GzipFile(fileobj=file) if packed else file).read(MAX_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as cause:
        raise InputError(f"{name} is not a whole gzip file ({cause}).") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"{name} holds more than {MAX_BYTES // 10**6:,} MB. Split it into parts.")
    suffix = Path(name.lower().removesuffix(".gz")).suffix
    text = _decoded(data, name, reading.encoding)
    table = read_lines(text) if suffix in (".smi", ".smiles") else read_delimited(text)
    if not table.rows:
        raise InputError(f"{name} has no rows.")
    return table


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
