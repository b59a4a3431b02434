"""Parquet files."""

from collections.abc import Iterator
from typing import Any

from rxnscope.chem.parsing import shorten
from rxnscope.errors import InputError
from rxnscope.readers.limits import check_cells, check_columns, check_rows, check_size, limited
from rxnscope.readers.table import Table, distinct_names


def read_parquet(data: bytes, name: str) -> Table:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        about = pq.read_metadata(pa.BufferReader(data))
        check_rows(about.num_rows)
        check_columns(about.num_columns)
        groups = map(about.row_group, range(about.num_row_groups))
        chunks = [group.column(at) for group in groups for at in range(group.num_columns)]
        check_cells(sum(chunk.num_values for chunk in chunks))
        check_size(sum(chunk.total_uncompressed_size for chunk in chunks))
        # As dictionaries, so that a long text in every row is held once until it has been measured.
        file = pq.ParquetFile(pa.BufferReader(data), read_dictionary=range(about.num_columns))
        table = Table(distinct_names(file.schema_arrow.names), list(limited(_rows(file))))
        if len(table.rows) != about.num_rows:
            raise ValueError("rows are missing")
    except (pa.ArrowException, OSError, ValueError, OverflowError) as cause:
        raise InputError(f"{name} is not a whole Parquet file ({shorten(str(cause))}).") from None
    return table


def _rows(file: Any) -> Iterator[list[str]]:
    for group in range(file.num_row_groups):
        cells = file.read_row_group(group, use_threads=False)
        cells.validate(full=True)
        columns = ([t for chunk in each.chunks for t in _texts(chunk)] for each in cells.columns)
        yield from map(list, zip(*columns, strict=True))


def _texts(array: Any) -> list[str]:
    import pyarrow as pa

    if pa.types.is_dictionary(array.type):
        distinct = _texts(array.dictionary)
        return ["" if at is None else distinct[at] for at in array.indices.to_pylist()]
    if pa.types.is_float32(array.type):  # by way of its shortest spelling, or 82.3 is 82.30000305
        array = array.cast(pa.string()).cast(pa.float64())
    return [_text(value) for value in array.to_pylist()]


def _text(value: object) -> str:
    if isinstance(value, bytes):  # older writers do not mark text as text
        return value.decode(errors="replace")
    return "" if value is None or value != value else str(value)  # NaN is not equal to itself
