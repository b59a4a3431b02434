"""A stored collection, as it stood when it was opened."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import faiss
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rxnscope import export
from rxnscope.atlas.library import class_names
from rxnscope.atlas.shelf import Shelf, query
from rxnscope.chem.identity import without_tautomers
from rxnscope.embedding.focus import CENTRE_SIZE, CONTEXT_SIZE, weights
from rxnscope.errors import StorageError
from rxnscope.files import read_json
from rxnscope.parquet import read_parquet
from rxnscope.pipeline import Pipeline
from rxnscope.readers.rows import Row
from rxnscope.readers.table import distinct_names, unused_name
from rxnscope.store.annotation import SCHEMA, annotate
from rxnscope.store.folders import parts_of, read_about, rows_in
from rxnscope.store.parts import GIVEN, READ, found_in

CORRECTIONS = "corrections.json"
_SIZE = CENTRE_SIZE + CONTEXT_SIZE
_SHOWN = (
    "row status message mapped confidence changes superclass category class name probability x y "
    "novelty verdict transformation_novelty substrate_novelty duplicate_of"
)


class Collection(Shelf):
    exact = True

    def __init__(
        self, name: str, parts: Sequence[Path], corrections: Mapping[int, str], pipeline: Pipeline
    ) -> None:
        self.name, self.parts, self.corrections = name, parts, corrections
        self.names = class_names(pipeline.folder)
        self._found = [found_in(part, pipeline) for part in parts]
        read = pa.concat_tables(read_parquet(part / READ) for part in parts)
        rows = [(Row(n, text), read["listed"][n - 1].as_py()) for n, text in corrections.items()]
        self._corrected = annotate(pipeline.keeping_maps(), rows) if rows else SCHEMA.empty_table()
        self.table = self._models_say([name for name in SCHEMA.names if name != "vector"])
        for column in ("text", "source", "yield", "measure", "details"):
            self.table = self.table.append_column(column, read[column])

    def _models_say(self, columns: list[str]) -> pa.Table:
        found = pa.concat_tables(read_parquet(path, columns) for path in self._found)
        pieces, start = [], 0
        for at, number in enumerate(self.corrections):
            pieces += [found[start : number - 1], self._corrected.select(columns)[at : at + 1]]
            start = number
        return pa.concat_tables([*pieces, found[start:]])

    @cached_property
    def usable(self) -> np.ndarray:
        return pc.is_valid(self.table["product"]).to_numpy()

    @cached_property
    def _index(self) -> faiss.IndexScalarQuantizer:
        """Of the usable rows' float16 vectors, which a search scans whole."""
        half = faiss.ScalarQuantizer.QT_fp16
        index = faiss.IndexScalarQuantizer(_SIZE, half, faiss.METRIC_INNER_PRODUCT)
        for batch in self._models_say(["vector"]).to_batches(50_000):
            codes = b"".join(batch["vector"].drop_null().to_pylist())
            index.add_sa_codes(np.frombuffer(codes, np.uint8).reshape(-1, index.code_size))
        return index

    @cached_property
    def _ids(self) -> np.ndarray:
        return np.flatnonzero(self.usable)

    def vectors(self, ids: np.ndarray) -> np.ndarray:
        return self._index.reconstruct_batch(self._ids.searchsorted(ids))

    def nearest(
        self, vector: np.ndarray, focus: float, count: int, allowed: np.ndarray | None = None
    ) -> np.ndarray:
        options = faiss.SearchParameters()
        if allowed is not None:
            bits = np.packbits(allowed[self._ids], bitorder="little")
            options.sel = selector = faiss.IDSelectorBitmap(bits)  # noqa: F841 (keeps it alive)
        count, asked = min(count, len(self)), (vector * weights(focus))[None]
        (scores,), (places,) = self._index.search(asked, count, params=options)
        return self._ids[places[np.lexsort((places, -scores))][: np.count_nonzero(places >= 0)]]

    @cached_property
    def given(self) -> pa.Table:
        """The user's own cells. A column that one of the files lacked is null there."""
        tables = [read_parquet(part / GIVEN) for part in self.parts]
        return pa.concat_tables(tables, promote_options="default")

    @cached_property
    def duplicate_of(self) -> pa.Array:
        """The first earlier row with the same reactants and product, if there is one."""
        suspects = query(
            """SELECT id, identity, min(identity) OVER alike <> max(identity) OVER alike AS mixed
               FROM reactions WHERE identity IS NOT NULL WINDOW alike AS (PARTITION BY skeleton)
               QUALIFY count(*) OVER alike > 1 ORDER BY id""",
            [],
            self.table.select(["identity", "skeleton"]).append_column("id", [np.arange(len(self))]),
        )
        first: dict[object, int] = {}
        found = np.zeros(len(self), int)
        for at, identity, mixed in zip(*(c.to_pylist() for c in suspects.columns), strict=True):
            earliest = first.setdefault(without_tautomers(identity) if mixed else identity, at)
            found[at] = 0 if earliest == at else earliest + 1
        return pa.array(found, mask=found == 0)

    @cached_property
    def annotated(self) -> pa.Table:
        """What the models found, then the user's columns; a name in both gets "input" before it."""
        extra = {"row": pa.array(np.arange(1, len(self) + 1)), "duplicate_of": self.duplicate_of}
        columns = {
            name: extra[name] if name in extra else self.table[name] for name in _SHOWN.split()
        }
        own = export.beside(list(columns), self.given.column_names)
        return pa.table(columns | dict(zip(own, self.given.columns, strict=True)))

    def query(self, sql: str, parameters: Sequence[object] = ()) -> pa.Table:
        """Runs DuckDB SQL over the annotated table, which is called `reactions`."""
        return query(sql, parameters, self.annotated)

    def rejected(self) -> pa.Table:
        """The rejected rows as they were given, with the cause, to fix and add again."""
        cause = unused_name("rejected because (note)", self.given.column_names)
        return self.given.append_column(cause, self.table["message"]).filter(~self.usable)

    def text_of(self, row: int) -> str:
        return self.corrections.get(row) or self.table["text"][row - 1].as_py()


def lines_of(table: pa.Table) -> tuple[Iterator[dict[str, Any]], export.Columns]:
    kinds = {pa.int64(): int, pa.float64(): float}
    table = table.rename_columns(distinct_names(table.column_names))
    for at, field in enumerate(table.schema):  # SQL can return any type
        numeric = pa.types.is_floating(field.type) or pa.types.is_decimal(field.type)
        if pa.types.is_nested(field.type):
            table = table.set_column(at, field.name, [list(map(str, table[at].to_pylist()))])
        else:
            kind = pa.int64() if pa.types.is_integer(field.type) else pa.string()
            table = table.set_column(
                at, field.name, table[at].cast(pa.float64() if numeric else kind)
            )
    lines = (line for batch in table.to_batches(5000) for line in batch.to_pylist())
    return lines, {field.name: kinds.get(field.type, str) for field in table.schema}


def corrections_in(folder: Path) -> dict[int, str]:
    saved = read_json(folder / CORRECTIONS) if (folder / CORRECTIONS).exists() else {}
    rows = rows_in(folder) if saved else 0
    if not isinstance(saved, dict) or not all(
        row.isdecimal() and 1 <= int(row) <= rows and isinstance(text, str)
        for row, text in saved.items()
    ):
        raise StorageError(f"{folder / CORRECTIONS} is damaged.")
    return dict(sorted((int(row), text) for row, text in saved.items()))


def opened(folder: Path, pipeline: Pipeline) -> Collection:
    """The same object for as long as neither the folder nor the models change."""
    state = read_about(folder)["id"], tuple(parts_of(folder)), tuple(corrections_in(folder).items())
    return _opened(
        folder.name, *state, Pipeline(pipeline.folder, pipeline.device), pipeline.version
    )


@lru_cache(maxsize=32)
def _opened(
    name: str,
    _id: str,
    parts: tuple[Path, ...],
    corrections: tuple[tuple[int, str], ...],
    pipeline: Pipeline,
    _models: str,
) -> Collection:
    return Collection(name, parts, dict(corrections), pipeline)
