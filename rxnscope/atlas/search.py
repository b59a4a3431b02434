"""A reaction's nearest precedents."""

from dataclasses import dataclass

import numpy as np

from rxnscope.atlas.layout import place
from rxnscope.atlas.library import Library, Record
from rxnscope.chem.mapped import MappedReaction
from rxnscope.chem.similarity import tanimoto
from rxnscope.embedding.focus import DEFAULT_FOCUS, weights
from rxnscope.errors import InputError
from rxnscope.pipeline import Pipeline
from rxnscope.results import Neighbour, Status

MAX_NEIGHBOURS = 1000
_SPARE = 40  # embedded again beyond the k wanted


@dataclass(frozen=True)
class Hit:
    record: Record
    mapped: MappedReaction
    similarity: float
    tanimoto: float
    scaffold_tanimoto: float

    def as_result(self, verdict: tuple[int, Status, str], rank: int) -> Neighbour:
        scores = self.similarity, self.tanimoto, self.scaffold_tanimoto
        record = self.record
        facts = record.yield_, record.patent, record.name
        return Neighbour(*verdict, rank, record.smiles, *scores, *facts)


def nearest(
    library: Library,
    pipeline: Pipeline,
    query: MappedReaction,
    vector: np.ndarray,
    k: int,
    focus: float,
    kind: str | None = None,
) -> list[Hit]:
    if not 1 <= k <= MAX_NEIGHBOURS:
        raise InputError(f"The number of neighbours runs from 1 to {MAX_NEIGHBOURS:,}, not {k}.")
    allowed = library.of_class(kind) if kind else None
    records = library.records(library.index.nearest(vector, focus, k + k // 2 + _SPARE, allowed)[0])
    mapped = pipeline.map([record.smiles for record in records])
    vectors = pipeline.embed(mapped)
    similarities = (vectors @ (vector * weights(focus))).round(4)
    # Many reactions share a centre exactly; of those, the most alike overall come first.
    order = np.lexsort((-(vectors @ vector).round(4), -similarities))
    best = [(at, each) for at in order if isinstance(each := mapped[at], MappedReaction)][:k]
    products = [each.product for _, each in best]
    scores = zip(*(tanimoto(query.product, products, s) for s in (False, True)), strict=True)
    return [
        Hit(records[at], each, round(float(similarities[at]), 4), round(whole, 4), round(core, 4))
        for (at, each), (whole, core) in zip(best, scores, strict=True)
    ]


def position(library: Library, vector: np.ndarray) -> np.ndarray:
    """The reaction's place on the map, whatever the focus of a search."""
    ids, similarities = library.index.nearest(vector, DEFAULT_FOCUS, 10, cells=8)
    return place(library.points[ids][None], similarities[None])[0]
