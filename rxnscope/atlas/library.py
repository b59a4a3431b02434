"""The built library, in memory. A reaction's id is its row."""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from rxnscope import assets
from rxnscope.atlas.index import Index
from rxnscope.atlas.layout import SIDE
from rxnscope.classification.tree import UNKNOWN, codes_called, is_under


class Record(NamedTuple):
    id: int
    reactants: str
    reagents: str
    product: str
    yield_: float | None
    patent: str | None
    name: str

    @property
    def smiles(self) -> str:
        return f"{self.reactants}>{self.reagents}>{self.product}"


class Library:
    def __init__(self, folder: Path) -> None:
        assets.verify(folder)
        self.index = Index.load(folder / assets.INDEX)
        grid = pq.ParquetFile(folder / assets.LAYOUT).read()
        self.points = np.stack([grid["x"], grid["y"]], axis=1) * np.float32(SIDE / assets.GRID)
        table = pq.ParquetFile(folder / assets.REACTIONS).read().combine_chunks()
        for name, values in (("id", np.arange(len(table))), *zip("xy", self.points.T, strict=True)):
            table = table.append_column(name, pa.array(values))
        classes = pq.ParquetFile(folder / assets.CLASSES, read_dictionary=["class"]).read()
        self.names: dict[str, str] = json.loads(classes.schema.metadata[b"names"])
        codes = classes["class"].combine_chunks()
        self.codes: list[str] = codes.dictionary.to_pylist()
        self.class_of = codes.indices.to_numpy()  # for each reaction, a place in `codes`
        self.table = table.append_column("class", codes)
        self._database = duckdb.connect(config={"autoinstall_known_extensions": False})
        pa.default_memory_pool().release_unused()

    def __len__(self) -> int:
        return len(self.table)

    def query(self, sql: str, parameters: Sequence[object] = ()) -> pa.Table:
        """Runs SQL over the table `library`, on a cursor of its own so that threads can share."""
        with self._database.cursor() as cursor:
            cursor.register("library", self.table)
            return cursor.sql(sql, params=list(parameters) or None).to_arrow_table()

    def records(self, ids: Sequence[int] | np.ndarray) -> list[Record]:
        found = self.table.take(pa.array(ids, pa.int64())).to_pylist()
        return [
            Record(
                *(row[name] for name in Record._fields[:4]),
                None if row["yield"] is None else round(row["yield"], 1),
                row["patent"],
                self.names.get(row["class"], UNKNOWN),
            )
            for row in found
        ]

    def of_class(self, kind: str) -> np.ndarray:
        """A mask of the reactions under a superclass, category or class, by code or by name."""
        wanted = codes_called(kind, self.names)
        return np.array([is_under(code, wanted) for code in self.codes])[self.class_of]

    def within(self, outline: np.ndarray) -> np.ndarray:
        """The ids of the reactions inside a polygon [corners, 2] on the map."""
        (left, bottom), (right, top) = outline.min(0).tolist(), outline.max(0).tolist()
        ids = self.query(
            "SELECT id FROM library WHERE x BETWEEN ? AND ? AND y BETWEEN ? AND ? ORDER BY id",
            [left, right, bottom, top],
        )["id"].to_numpy()
        return ids[inside(self.points[ids], outline)]


def inside(points: np.ndarray, outline: np.ndarray) -> np.ndarray:
    """Which points a polygon holds: those with an odd number of its edges to their right."""
    (x, y), odd = points.T, np.zeros(len(points), bool)
    for (x1, y1), (x2, y2) in zip(outline, np.roll(outline, 1, axis=0), strict=True):
        if y1 != y2:
            odd ^= ((y1 > y) != (y2 > y)) & (x < x1 + (y - y1) * (x2 - x1) / (y2 - y1))
    return odd


@cache
def open_library(folder: Path) -> Library:
    return Library(folder)
