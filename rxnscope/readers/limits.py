"""How large a file may be. Each check comes before the work that it bounds."""

from collections.abc import Iterable, Iterator

from rxnscope.errors import InputError

MAX_BYTES = 2_000_000_000  # of a file, unpacked, and of the text in its cells
MAX_LINE = 10_000_000  # characters of a line, of a row's cells, or of a record
MAX_ROWS = 5_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 100_000_000


def check_size(size: int, most: int | None = None) -> None:
    if size > (most := most or MAX_BYTES):
        raise InputError(f"The file holds more than {most // 10**6:,} MB. Split it into parts.")


def check_length(length: int, kind: str, number: int) -> None:
    if length > MAX_LINE:
        raise InputError(f"{kind} {number:,} is longer than {MAX_LINE:,} characters.")


def check_rows(count: int) -> None:
    if count > MAX_ROWS:
        raise InputError(f"The file has more than {MAX_ROWS:,} rows. Split it into parts.")


def check_columns(count: int) -> None:
    if count > MAX_COLUMNS:
        raise InputError(f"The table has more than {MAX_COLUMNS:,} columns. Leave some out.")


def check_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise InputError(f"The table has more than {MAX_CELLS:,} cells. Split it into parts.")


def limited(rows: Iterable[list[str]]) -> Iterator[list[str]]:
    """For formats that store a repeated cell once, so that their size says little of their text."""
    size = 0
    for number, row in enumerate(rows, 1):
        check_length(length := sum(map(len, row)), "Row", number)
        check_size(size := size + length)
        yield row
