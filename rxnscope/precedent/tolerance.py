"""Will the query's other groups survive? Counted over every precedent with the same centre."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rxnscope.atlas.shelf import LIBRARY, Record, Shelf
from rxnscope.chem.groups import Site, bystanders
from rxnscope.chem.mapped import MappedReaction
from rxnscope.embedding.focus import CENTRE_SIZE
from rxnscope.precedent.evidence import ALIKE, FAILED_BELOW, same_centre

_EXAMPLES = 24


class Survival(NamedTuple):
    group: str
    survived: int
    examples: list[Record]  # closest first


class Tolerance(NamedTuple):
    precedents: int
    groups: list[Survival]  # the least precedented first
    rivals: list[Site]


def tolerance(shelves: Sequence[Shelf], mapped: MappedReaction, vector: np.ndarray) -> Tolerance:
    spared, rivals = bystanders(mapped)
    total, counts = 0, dict.fromkeys((group.name for group in spared), 0)
    examples: dict[str, list[tuple[float, Record]]] = {name: [] for name in counts}
    for shelf in shelves:
        usable = same_centre(shelf, mapped)
        if shelf.name != LIBRARY:
            usable = usable & (shelf.column("yield") >= FAILED_BELOW)
        if not len(ids := np.flatnonzero(usable)):
            continue
        vectors = shelf.vectors(ids)
        # Losing Boc and losing Cbz change the same bonds; the embedding tells them apart.
        alike = vectors[:, :CENTRE_SIZE] @ vector[:CENTRE_SIZE] >= ALIKE
        ids, similarities = ids[alike], (vectors @ vector)[alike]
        kept = shelf.table["kept"].take(ids).to_numpy()
        total += len(ids)
        for group in spared:
            having = np.flatnonzero(kept & group.bit)
            counts[group.name] += len(having)
            best = having[np.argsort(-similarities[having], kind="stable")[:_EXAMPLES]]
            examples[group.name] += zip(similarities[best], shelf.records(ids[best]), strict=True)
    found = [
        Survival(name, count, [r for _, r in sorted(examples[name], key=lambda pair: -pair[0])])
        for name, count in counts.items()
    ]
    return Tolerance(total, sorted(found, key=lambda each: each.survived), rivals)
