"""A reaction's nearest precedents."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rxnscope.atlas.filters import EVERYTHING, Filter, check_reagents, shortlist
from rxnscope.atlas.shelf import Record, Shelf
from rxnscope.chem.joining import names_in
from rxnscope.chem.mapped import MappedReaction
from rxnscope.chem.molecule import Molecule
from rxnscope.chem.similarity import tanimoto
from rxnscope.embedding.focus import weights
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
        record = self.record
        return Neighbour(
            *verdict,
            rank,
            record.smiles,
            self.similarity,
            self.tanimoto,
            self.scaffold_tanimoto,
            record.yield_,
            None if record.yield_ is None else record.measure,
            record.name,
            ", ".join(names_in(record.named)),
            record.citation,
        )


def remapped(pipeline: Pipeline, records: Sequence[Record]) -> list[tuple[Record, MappedReaction]]:
    """The library keeps no atom maps, to stay small; a collection's are kept as they are."""
    results = pipeline.keeping_maps().map([record.mapped or record.smiles for record in records])
    return [(r, m) for r, m in zip(records, results, strict=True) if isinstance(m, MappedReaction)]


def nearest(
    shelves: Sequence[Shelf],
    pipeline: Pipeline,
    product: Molecule,
    vector: np.ndarray,
    k: int,
    focus: float,
    wanted: Filter = EVERYTHING,
) -> list[Hit]:
    if not 1 <= k <= MAX_NEIGHBOURS:
        raise InputError(f"The number of neighbours runs from 1 to {MAX_NEIGHBOURS:,}, not {k}.")
    check_reagents(wanted, shelves)
    records = []
    for shelf in shelves:
        count = k if shelf.exact else k + k // 2 + _SPARE
        records += shelf.records(shortlist(shelf, vector, focus, count, wanted))
    found = remapped(pipeline, records)
    vectors = pipeline.embed([mapped for _, mapped in found])
    similarities = (vectors @ (vector * weights(focus))).round(4)
    # Many reactions share a centre exactly; of those, the most alike overall come first.
    best = np.lexsort((-(vectors @ vector).round(4), -similarities))[:k].tolist()
    products = [found[at][1].product for at in best]
    scores = zip(
        *(tanimoto(product, products, scaffold) for scaffold in (False, True)), strict=True
    )
    return [
        Hit(
            found[at][0],
            found[at][1],
            round(float(similarities[at]), 4),
            round(whole, 4),
            round(core, 4),
        )
        for at, (whole, core) in zip(best, scores, strict=True)
    ]


def making(
    shelves: Sequence[Shelf], pipeline: Pipeline, molecule: Molecule, k: int, wanted: Filter
) -> list[Hit]:
    """The reactions that make a molecule or, after those, the things most like it."""
    vector = pipeline.embed_molecule(molecule)
    hits = nearest(shelves, pipeline, molecule, vector, min(k + 60, MAX_NEIGHBOURS), 1.0, wanted)
    (core,) = tanimoto(molecule, [molecule], scaffold=True)
    for shelf in shelves:  # a product's embedding varies a little with how it was made
        exact = shelf.making([molecule.parent])[0]
        exact = wanted.passing(shelf, exact[wanted.mask(shelf)[exact]], k)
        known = {hit.record.id for hit in hits if hit.record.shelf == shelf.name}
        for record, mapped in remapped(pipeline, shelf.records([*set(exact.tolist()) - known])):
            similarity = float(pipeline.embed([mapped])[0] @ (vector * weights(1.0)))
            hits.append(Hit(record, mapped, round(similarity, 4), 1.0, core))
    return sorted(hits, key=lambda h: (h.mapped.product.parent != molecule.parent, -h.tanimoto))[:k]
