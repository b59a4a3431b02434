"""Our own Parquet files: written whole, with checksums that are verified on reading."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from rxnscope.files import readable, written_whole

GROUP = 20_000  # rows


def read_parquet(path: Path, columns: Sequence[str] | None = None) -> pa.Table:
    with readable(path), pq.ParquetFile(path, page_checksum_verification=True) as file:
        return file.read(columns)


def write_parquet(
    tables: Iterable[pa.Table], schema: pa.Schema, path: Path, compression: str = "zstd"
) -> None:
    with (
        written_whole(path) as temporary,
        pq.ParquetWriter(temporary, schema, compression=compression, write_page_checksum=True) as w,
    ):
        for table in tables:
            w.write_table(table, GROUP)
