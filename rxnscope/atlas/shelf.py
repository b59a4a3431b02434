"""A body of precedent, be it the library or a lab's collection. A reaction's id is its row."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rxnscope.chem import crg
from rxnscope.chem.groups import kept_groups
from rxnscope.chem.joining import named_reagents
from rxnscope.chem.mapped import MappedReaction
from rxnscope.chem.reaction import dotted
from rxnscope.classification.tree import UNKNOWN
from rxnscope.errors import InputError

LIBRARY = "library"
KEYS = {"outcome": crg.OUTCOME, "centre": crg.SAME_CENTRE, "surroundings": crg.SURROUNDINGS}
SIDES = ("reactants", "reagents", "product")
REACTION_FIELDS = [*((name, pa.string()) for name in SIDES), *((name, pa.int32()) for name in KEYS)]
FACT_FIELDS = [("named", pa.string()), ("kept", pa.int64())]


def reaction_columns(mapped: MappedReaction) -> dict[str, Any]:
    reacting = {molecule.key for molecule in mapped.reactants}
    inputs, keys = mapped.reaction.inputs, mapped.graph.keys()
    return {
        "reactants": dotted(s for s in inputs if s.molecule.key in reacting),
        "reagents": dotted(s for s in inputs if s.molecule.key not in reacting),
        "product": mapped.product.smiles,
        **{name: int(keys[level]) for name, level in KEYS.items()},
    }


def fact_columns(
    reactants: str, reagents: str, product: str, listed: Sequence[Sequence[str]] = ()
) -> dict[str, Any]:
    named = named_reagents(reactants, reagents, listed)
    return {"named": named, "kept": kept_groups(reactants, product)}


class Record(NamedTuple):
    shelf: str
    id: int
    reactants: str
    reagents: str
    product: str
    named: str  # see `chem.joining`
    outcome: int
    centre: int
    surroundings: int
    yield_: float | None
    measure: str  # what `yield_` is of: only "yield" is an isolated yield
    code: str
    name: str
    source: str | None  # a patent, or the lab's id
    details: str  # temperature, time and equivalents
    mapped: str | None  # a collection's own map

    @property
    def smiles(self) -> str:
        return f"{self.reactants}>{self.reagents}>{self.product}"

    @property
    def citation(self) -> str | None:
        if self.shelf == LIBRARY:
            return self.source
        return f"{self.shelf}, {self.source or f'row {self.id + 1}'}"


class Shelf(ABC):
    name: str
    exact: bool  # whether its vectors are
    table: pa.Table  # the fields above, `yield`, `class`, `source`, `x` and `y`
    names: Mapping[str, str]  # of class codes

    def __len__(self) -> int:
        return len(self.table)

    @abstractmethod
    def nearest(
        self, vector: np.ndarray, focus: float, count: int, allowed: np.ndarray | None = None
    ) -> np.ndarray:
        """Ids, best first. `allowed` is a mask over them."""

    @abstractmethod
    def vectors(self, ids: np.ndarray) -> np.ndarray:
        """[ids, size]: centre and context, each of unit length."""

    def column(self, name: str) -> np.ndarray:
        """Of numbers; a missing one is NaN."""
        return self.table[name].to_numpy()

    @cached_property
    def points(self) -> np.ndarray:
        return np.stack([self.column("x"), self.column("y")], axis=1).astype(np.float32)

    @cached_property
    def classes(self) -> tuple[list[str], np.ndarray]:
        """The distinct class codes, and each reaction's place among them."""
        codes = pc.fill_null(self.table["class"], "").combine_chunks().dictionary_encode()
        return codes.dictionary.to_pylist(), codes.indices.to_numpy()

    @cached_property
    def _batches(self) -> tuple[list[pa.RecordBatch], np.ndarray]:
        batches = self.table.to_batches()
        return batches, np.cumsum([0, *map(len, batches)])

    def rows(self, ids: Sequence[int] | np.ndarray, columns: list[str] | None = None) -> pa.Table:
        """Arrow's own `take` would first join the chunks of every column."""
        (batches, starts), ids = self._batches, np.asarray(ids, np.int64)
        owners, empty = starts.searchsorted(ids, "right") - 1, self.table[:0]
        columns = columns or empty.column_names
        taken = [
            batches[at].select(columns).take(ids[owners == at] - starts[at])
            for at in np.unique(owners)
        ]
        table = pa.Table.from_batches(taken, empty.select(columns).schema)
        return table.take(owners.argsort(kind="stable").argsort())

    def records(self, ids: Sequence[int] | np.ndarray) -> list[Record]:
        rows = self.rows(ids).to_pylist()
        return [
            Record(
                shelf=self.name,
                id=int(at),
                **{name: row[name] for name in (*SIDES, *KEYS, "named")},
                yield_=None if row["yield"] is None else float(f"{row['yield']:.4g}"),
                measure=row.get("measure", "yield"),
                code=row["class"],
                name=self.names.get(row["class"], UNKNOWN),
                source=row["source"] or None,
                details=row.get("details", ""),
                mapped=row.get("mapped"),
            )
            for at, row in zip(ids, rows, strict=True)
        ]

    @cached_property
    def _by_product(self) -> tuple[np.ndarray, np.ndarray]:
        batches = self.table.select(["product"]).to_batches(20_000)
        hashes = np.concatenate([_hashes(batch["product"].to_pylist()) for batch in batches])
        order = np.argsort(hashes, kind="stable")
        return hashes[order], order

    def making(self, products: list[str]) -> list[np.ndarray]:
        """For each canonical SMILES, the ids of the reactions that have it as their product."""
        if len(products) == 1:  # not worth a table of hashes
            return [np.flatnonzero(pc.equal(self.table["product"], products[0]).fill_null(False))]
        (hashes, order), wanted = self._by_product, _hashes(products)
        starts, ends = (np.searchsorted(hashes, wanted, side) for side in ("left", "right"))
        return [order[start:end] for start, end in zip(starts, ends, strict=True)]

    def within(self, outline: np.ndarray) -> np.ndarray:
        """The ids of the reactions inside a polygon [corners, 2] on the map."""
        (left, bottom), (right, top) = outline.min(0).tolist(), outline.max(0).tolist()
        ids = query(
            "SELECT id FROM reactions WHERE x BETWEEN ? AND ? AND y BETWEEN ? AND ? ORDER BY id",
            [left, right, bottom, top],
            self.table.select(["x", "y"]).append_column("id", pa.array(np.arange(len(self)))),
        )["id"].to_numpy()
        return ids[inside(self.points[ids], outline)]


def _hashes(texts: list[str]) -> np.ndarray:
    return np.fromiter(map(hash, texts), np.int64, len(texts))


def query(sql: str, parameters: Sequence[object], reactions: pa.Table) -> pa.Table:
    """Runs SQL over the table `reactions`, on a connection of its own so that threads can share."""
    settings: dict[str, Any] = {"autoinstall_known_extensions": False}
    try:
        with duckdb.connect(config=settings) as database:
            database.register("reactions", reactions)
            return database.sql(sql, params=list(parameters) or None).to_arrow_table()
    except AttributeError:
        raise InputError("The SQL must be a query, such as SELECT * FROM reactions.") from None
    except duckdb.Error as cause:
        raise InputError(str(cause)) from None


def inside(points: np.ndarray, outline: np.ndarray) -> np.ndarray:
    """Which points a polygon holds: those with an odd number of its edges to their right."""
    (x, y), odd = points.T, np.zeros(len(points), bool)
    for (x1, y1), (x2, y2) in zip(outline, np.roll(outline, 1, axis=0), strict=True):
        if y1 != y2:
            odd ^= ((y1 > y) != (y2 > y)) & (x < x1 + (y - y1) * (x2 - x1) / (y2 - y1))
    return odd
