"""Where a reaction falls on the library's map, and how new it is.

Each distance becomes a percentile among library reactions that were held out of the index,
along with every other reaction of their products.
"""

import json
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rxnscope import assets
from rxnscope.atlas.index import Index
from rxnscope.atlas.layout import place
from rxnscope.atlas.library import open_library
from rxnscope.atlas.shelf import Record
from rxnscope.chem import crg
from rxnscope.chem.mapped import UNSURE, MappedReaction
from rxnscope.chem.molecule import read_molecule
from rxnscope.embedding.focus import CENTRE_SIZE, DEFAULT_FOCUS
from rxnscope.pipeline import Pipeline

VERDICTS = KNOWN, ANALOGUE, NEW_SUBSTRATES, NEW_TRANSFORMATION, CHECK = (
    "known",
    "close analogue",
    "new substrates",
    "new transformation",
    "check the map",
)
FAR = 99.0  # from this percentile on, a place on the map says little
# At the 70th, the nearest product has a Tanimoto of about 0.5.
_NEW_TRANSFORMATION, _NEW_SUBSTRATES = 85.0, 70.0
_ESTABLISHED = 5  # a centre with this many precedents is never new
_HELD_OUT = 5000
_PERCENTILES = np.linspace(0, 100, 401)


class Placed(NamedTuple):
    x: float
    y: float
    novelty: float
    verdict: str
    transformation_novelty: float
    substrate_novelty: float


def occurrences(keys: np.ndarray, among_sorted: np.ndarray) -> np.ndarray:
    return among_sorted.searchsorted(keys, "right") - among_sorted.searchsorted(keys)


def distances(
    index: Index,
    vectors: np.ndarray,
    twins: np.ndarray,
    exact: Callable[[np.ndarray], np.ndarray],
    allowed: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Neighbours' ids and similarities, and [reactions, 3] distances to the nearest precedent:
    overall, of the transformation, and of the substrates.

    `twins` counts the precedents with exactly the same centre and surroundings, which the index's
    codes are too coarse to tell from near ones. With no twin, the nearest's `exact` vector is used.
    """
    ids, similarities = index.nearest(vectors, DEFAULT_FOCUS, 10, allowed, cells=8)
    closest, centre = (each[:, 0] for each in index.nearest(vectors, 0.0, 8, allowed, cells=8))
    alone = np.flatnonzero((twins == 0) & (closest >= 0))
    centre[alone] = np.nan_to_num(exact(closest[alone]) * vectors[alone])[:, :CENTRE_SIZE].sum(1)
    contexts = index.decoded(ids.clip(0).ravel()).reshape(*ids.shape, -1)[..., CENTRE_SIZE:]
    context = np.where(ids >= 0, np.einsum("qkd,qd->qk", contexts, vectors[:, CENTRE_SIZE:]), 0)
    nearest = np.stack([similarities[:, 0], centre, context.max(1)], axis=1)
    return ids, similarities, 1 - nearest.clip(0) + np.outer(1 / (1 + twins), [0, 0.1, 0])


def calibration(index: Index, vectors: np.ndarray, products: np.ndarray, keys: np.ndarray) -> str:
    """The text of the novelty asset, from a number for each product and for each surroundings."""
    chosen = np.random.default_rng(0).permutation(len(index))[: min(_HELD_OUT, len(index) // 5)]
    allowed = ~np.isin(products, products[chosen])
    twins = occurrences(keys[chosen], np.sort(keys[allowed]))
    found = distances(
        index, vectors[chosen].astype(np.float32), twins, vectors.__getitem__, allowed
    )[2]
    return json.dumps({"distances": np.percentile(found, _PERCENTILES, axis=0).round(5).T.tolist()})


@cache
def _scales(folder: Path) -> list[list[float]]:
    return json.loads((folder / assets.NOVELTY).read_text())["distances"]


def project(
    pipeline: Pipeline, reactions: Sequence[MappedReaction], vectors: np.ndarray
) -> list[Placed]:
    if not reactions:
        return []
    library = open_library(pipeline.folder)

    def exact(ids: np.ndarray) -> np.ndarray:
        return pipeline.embed(pipeline.map([record.smiles for record in library.records(ids)]))

    keys = np.array([mapped.graph.keys() for mapped in reactions])
    precedents = occurrences(keys[:, crg.SAME_CENTRE], library.sorted_keys["centre"])
    twins = occurrences(keys[:, crg.SURROUNDINGS], library.sorted_keys["surroundings"])
    ids, similarities, found = distances(library.index, vectors, twins, exact)
    points = place(library.points[ids], similarities).astype(float).round(2).tolist()
    scales = zip(found.T, _scales(library.folder), strict=True)
    ranks = np.array([np.interp(each, scale, _PERCENTILES) for each, scale in scales]).T.round(1)
    rivals = library.making([mapped.product.smiles for mapped in reactions])
    placed = []
    for at, (mapped, (overall, change, substrates)) in enumerate(
        zip(reactions, ranks.tolist(), strict=True)
    ):
        if len(rivals[at]) and any(is_same(mapped, r) for r in library.records(rivals[at][:200])):
            verdict, overall, substrates = KNOWN, 0.0, 0.0
        elif change >= _NEW_TRANSFORMATION and precedents[at] < _ESTABLISHED:
            # A reactant that was left out looks like new chemistry too.
            verdict = CHECK if (mapped.sources[mapped.main] < 0).any() else NEW_TRANSFORMATION
        else:
            verdict = NEW_SUBSTRATES if substrates >= _NEW_SUBSTRATES else ANALOGUE
        verdict = CHECK if mapped.confidence < UNSURE else verdict
        placed.append(Placed(points[at][0], points[at][1], overall, verdict, change, substrates))
    return placed


def is_same(mapped: MappedReaction, record: Record) -> bool:
    """The same product from the same reactants, whether or not either wrote NBS or water."""
    if read_molecule(record.product).parent != mapped.product.parent:
        return False
    theirs = {read_molecule(smiles).parent for smiles in record.reactants.split(".")}
    small = mapped.small_donors()
    main = {mapped.inputs[at].molecule.parent for at in mapped.donors if at not in small}
    return main <= theirs
