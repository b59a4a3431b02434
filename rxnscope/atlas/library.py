"""The built library, in memory."""

import json
import threading
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from rxnscope import assets
from rxnscope.atlas.index import Index
from rxnscope.atlas.layout import SIDE
from rxnscope.atlas.shelf import LIBRARY, Shelf
from rxnscope.errors import RxnscopeError
from rxnscope.files import readable

_opening = threading.Lock()


class Library(Shelf):
    name, exact = LIBRARY, False

    def __init__(self, folder: Path) -> None:
        self.folder, self.index = folder, Index.load(folder / assets.INDEX)
        reactions, grid, classes, facts = (
            pq.ParquetFile(folder / name).read(use_threads=False)
            for name in (assets.REACTIONS, assets.LAYOUT, assets.CLASSES, assets.FACTS)
        )
        self.names = class_names(folder)
        columns = {name: t[name] for t in (reactions, classes, facts) for name in t.column_names}
        columns |= {name: grid[name].to_numpy() * np.float32(SIDE / assets.GRID) for name in "xy"}
        self.table = pa.table(columns).combine_chunks()
        pa.default_memory_pool().release_unused()

    def nearest(
        self, vector: np.ndarray, focus: float, count: int, allowed: np.ndarray | None = None
    ) -> np.ndarray:
        ids = self.index.nearest(vector[None], focus, min(count, len(self)), allowed)[0][0]
        return ids[ids >= 0]

    def vectors(self, ids: np.ndarray) -> np.ndarray:
        return self.index.decoded(ids)

    @cached_property
    def sorted_keys(self) -> dict[str, np.ndarray]:
        return {name: np.sort(self.column(name)) for name in ("centre", "surroundings")}


def class_names(folder: Path) -> dict[str, str]:
    with readable(folder / assets.CLASSES):
        return json.loads(pq.read_schema(folder / assets.CLASSES).metadata[b"names"])


def open_library(folder: Path) -> Library:
    with _opening:  # or each of several browser tabs would load its own
        return _verified(folder)


@cache
def open_soon(folder: Path) -> None:
    """Reading the library needs no interpreter lock, so it can overlap with importing torch."""

    def read() -> None:
        with suppress(RxnscopeError):  # whoever needs the library will meet the same error
            open_library(folder)

    threading.Thread(target=read).start()


@cache
def _verified(folder: Path) -> Library:
    assets.verify(folder)
    return Library(folder)
