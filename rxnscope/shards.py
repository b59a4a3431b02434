"""Long work that resumes: its results are kept in shards until all are done."""

import hashlib
import shutil
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa

from rxnscope import home
from rxnscope.errors import StorageError
from rxnscope.parallel import CHUNK, in_chunks
from rxnscope.parquet import read_parquet, write_parquet

CHUNKS_A_SHARD = 40
_KEPT_SECONDS = 14 * 24 * 3600


def in_shards(
    work: Callable[[Sequence[Any]], pa.Table],
    items: Sequence[Any],
    stem: Path,
    chunk: int = CHUNK,
    **settings: Any,
) -> Iterator[pa.Table]:
    """A table a shard, read from `stem-START.parquet` if an earlier run wrote it."""
    size = chunk * CHUNKS_A_SHARD
    paths = {at: Path(f"{stem}-{at:09}.parquet") for at in range(0, len(items), size)}
    missing = {at for at, path in paths.items() if not _is_whole(path)}
    starts = [at for at in range(0, len(items), chunk) if at - at % size in missing]
    with closing(in_chunks(work, items, chunk=chunk, starts=starts, **settings)) as results:
        for at, path in paths.items():
            if at in missing:
                table = pa.concat_tables(islice(results, CHUNKS_A_SHARD))
                path.parent.mkdir(exist_ok=True)
                write_parquet([table], table.schema, path, compression="lz4")
            yield table if at in missing else read_parquet(path)


def resumably(
    work: Callable[[Sequence[Any]], pa.Table],
    items: Sequence[Any],
    depends_on: Iterable[object],
    chunk: int = CHUNK,
    **settings: Any,
) -> Iterator[pa.Table]:
    """For a user's job. Its shards are named for all that it `depends_on`, and go when it ends."""
    if len(items) <= chunk * CHUNKS_A_SHARD or not home.is_writable(home.folder("unfinished")):
        yield from in_chunks(work, items, chunk=chunk, **settings)
        return
    digest = hashlib.sha256()
    for each in depends_on:
        digest.update(f"{each!r}\n".encode())
    root = home.folder("unfinished", create=True)
    for folder in root.iterdir():
        if folder.stat().st_mtime < time.time() - _KEPT_SECONDS:
            shutil.rmtree(folder, ignore_errors=True)
    folder = root / digest.hexdigest()[:32]
    yield from in_shards(work, items, folder / "shard", chunk, **settings)
    shutil.rmtree(folder, ignore_errors=True)


def _is_whole(path: Path) -> bool:
    try:
        read_parquet(path)
    except StorageError:
        return False
    return True
