"""How a collection sits among the library's reactions."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from rxnscope.atlas.layout import umap_layout
from rxnscope.atlas.library import Library
from rxnscope.atlas.novelty import CHECK, NEW_TRANSFORMATION
from rxnscope.atlas.shelf import query
from rxnscope.chem.molecule import read_molecule
from rxnscope.chem.similarity import tanimoto
from rxnscope.embedding.focus import DEFAULT_FOCUS, weighted
from rxnscope.errors import InputError
from rxnscope.store.collection import Collection

_QUERIES, _RANKS = 60, 50
_FEWEST_TO_LAY_OUT = 5


class ByRank(NamedTuple):
    tanimoto: np.ndarray  # mean, of the products, at each rank
    same_class: np.ndarray  # share among the queries that have a class


def distinct(collection: Collection) -> np.ndarray:
    """The ids of the usable rows that repeat no earlier one."""
    return np.flatnonzero(collection.usable & collection.duplicate_of.is_null().to_numpy(False))


@lru_cache(maxsize=8)
def by_rank(collection: Collection, library: Library) -> ByRank:
    """The RxnCLF paper's Figure 6, on an even sample of the distinct reactions."""
    ids = distinct(collection)
    ids = ids[:: -(-len(ids) // _QUERIES)]
    ranks = min(_RANKS, len(library))
    found = library.index.nearest(collection.vectors(ids), DEFAULT_FOCUS, ranks, cells=32)[0]
    likeness, same = [], []
    for record, near in zip(collection.records(ids), found, strict=True):
        others = library.records(near)
        products = [read_molecule(other.product) for other in others]
        likeness.append(tanimoto(read_molecule(record.product), products))
        if record.code.count(".") == 2:
            same.append([other.code == record.code for other in others])
    return ByRank(np.mean(likeness, axis=0), np.mean(same, axis=0) if same else np.empty(0))


@lru_cache(maxsize=4)
def own_map(collection: Collection) -> np.ndarray:
    """[rows, 2] from a UMAP of the collection alone. Repeats share a point."""
    ids, points = distinct(collection), np.full((len(collection), 2), np.nan, np.float32)
    if len(ids) < _FEWEST_TO_LAY_OUT:
        raise InputError(f"A map of its own needs {_FEWEST_TO_LAY_OUT} different reactions.")
    points[ids] = umap_layout(weighted(collection.vectors(ids), DEFAULT_FOCUS))
    first = collection.duplicate_of.fill_null(0).to_numpy()
    points[first > 0] = points[first[first > 0] - 1]
    return points


def counts(collection: Collection, column: str) -> dict[str, int]:
    """Of the values in one of the models' columns, commonest first."""
    table = query(
        "SELECT value, count(*) AS n FROM reactions WHERE value IS NOT NULL "
        "GROUP BY value ORDER BY n DESC, value",
        [],
        collection.table.select([column]).rename_columns(["value"]),
    )
    return dict(zip(table["value"].to_pylist(), table["n"].to_pylist(), strict=True))


def most_novel(collection: Collection, ids: np.ndarray) -> np.ndarray:
    """New transformations first. An unsure map, which only looks new, comes last."""
    verdicts = collection.table["verdict"].take(ids).to_numpy()
    keys = -collection.column("novelty")[ids], verdicts != NEW_TRANSFORMATION, verdicts == CHECK
    return ids[np.lexsort(keys)]


def least_sure(collection: Collection, ids: np.ndarray) -> np.ndarray:
    return ids[np.argsort(collection.column("confidence")[ids], kind="stable")]
