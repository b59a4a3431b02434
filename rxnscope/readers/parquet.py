"""Parquet files."""

from rxnscope.errors import InputError
from rxnscope.readers.table import Table, check_cells, check_size, distinct_names


def read_parquet(data: bytes, name: str) -> Table:
    import pyarrow as pa
    import pyarrow.parquet as pq

    rows: list[list[str]] = []
    try:
        file, size = pq.ParquetFile(pa.BufferReader(data)), 0
        check_cells(file.metadata.num_rows * file.metadata.num_columns)
        for batch in file.iter_batches(2000):
            check_size(size := size + batch.nbytes, name)
            columns = ([_text(value) for value in each.to_pylist()] for each in batch.columns)
            rows += map(list, zip(*columns, strict=True))
    except (pa.ArrowException, OSError) as cause:
        raise InputError(f"{name} is not a whole Parquet file ({cause}).") from None
    return Table(distinct_names(file.schema_arrow.names), rows)


def _text(value: object) -> str:
    return "" if value is None or value != value else str(value)  # NaN is not equal to itself
