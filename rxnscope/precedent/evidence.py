"""The precedents that bear on a query, each with what it shares with it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rxnscope.atlas.filters import Filter, check_reagents, shortlist
from rxnscope.atlas.novelty import is_same
from rxnscope.atlas.shelf import LIBRARY, Record, Shelf
from rxnscope.chem import crg
from rxnscope.chem.mapped import MappedReaction
from rxnscope.embedding.focus import CENTRE_SIZE

MATCHES = ("same reaction", "same centre and surroundings", "same centre", "resemblance")
NO_MATCH = "no close precedent"
FAILED_BELOW = 10.0  # percent
# Judge a change to the rest on the back-test's tuning reactions.
_FOCUS, _PRECEDENTS = 0.5, 500
ALIKE, _RESEMBLING = 0.75, 0.9  # similarity of centres, with and without the same change
_SHARPNESS = 8.0, 8.0  # of a weight, in the similarity of centre and of context
_BONUS = 8.0, 2.0, 1.0, 0.7
_OWN_LAB = 5.0


class Precedent(NamedTuple):
    record: Record
    match: int  # a place in MATCHES
    closeness: float  # 1 for the same centre and context

    @property
    def failed(self) -> bool:
        """Of a lab's own result. A ratio has no scale, so only zero is a failure."""
        record = self.record
        limit = 1e-9 if record.measure in ("ratio", "response") else FAILED_BELOW
        known = record.shelf != LIBRARY and record.measure != "ee"
        return known and record.yield_ is not None and record.yield_ < limit

    @property
    def weight(self) -> float:
        """As support for a recipe. A lab's results outweigh patents, as far as they worked."""
        record, weight = self.record, self.closeness * _BONUS[self.match]
        if record.shelf == LIBRARY:
            return weight
        if record.yield_ is None or record.measure in ("ratio", "response", "ee"):
            return 0.0 if self.failed else 0.2 * weight
        return 0.0 if self.failed else weight * _OWN_LAB * min(record.yield_ / 100, 1) ** 2


def same_centre(shelf: Shelf, mapped: MappedReaction) -> np.ndarray:
    """A mask. Where a reagent was left out, what it would have lost cannot be compared."""
    keys = mapped.graph.keys()
    if (mapped.sources[mapped.main] < 0).any():
        return shelf.column("outcome") == keys[crg.OUTCOME]
    return shelf.column("centre") == keys[crg.SAME_CENTRE]


def precedents(
    shelves: Sequence[Shelf],
    mapped: MappedReaction,
    vector: np.ndarray,
    wanted: Filter,
) -> list[Precedent]:
    """Closest first. Empty if nothing is close."""
    check_reagents(wanted, shelves)
    keys, found = mapped.graph.keys(), []
    for shelf in shelves:
        ids = shortlist(shelf, vector, _FOCUS, _PRECEDENTS, wanted)
        if not len(ids):
            continue
        shares = shelf.vectors(ids) * vector
        centres, contexts = shares[:, :CENTRE_SIZE].sum(1), shares[:, CENTRE_SIZE:].sum(1)
        scores = zip(
            centres.tolist(), contexts.tolist(), same_centre(shelf, mapped)[ids], strict=True
        )
        for record, (centre, context, same) in zip(shelf.records(ids), scores, strict=True):
            if (
                context > 0.8
                and record.product == mapped.product.smiles
                and is_same(mapped, record)
            ):
                match = 0
            elif centre < (ALIKE if same or record.outcome == keys[crg.OUTCOME] else _RESEMBLING):
                continue
            else:
                match = 1 if record.surroundings == keys[crg.SURROUNDINGS] else 2 if same else 3
            exponent = _SHARPNESS[0] * (centre - 1) + _SHARPNESS[1] * (context - 1)
            found.append(Precedent(record, match, math.exp(exponent)))
    # A lone lookalike is as likely a misread patent as a precedent.
    if len(found) < 3 and all(each.match == 3 for each in found):
        return []
    return sorted(found, key=lambda each: (each.match > 0, -each.closeness * _BONUS[each.match]))
