"""The encoder's training examples, and how a batch of them is drawn."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rxnscope.chem import crg
from rxnscope.chem.holdout import products_of
from rxnscope.chem.mapped import MapAll, MappedReaction
from rxnscope.chem.similarity import UNARY_BITS, unary_bits

_LEAST_CONFIDENCE = 0.3
_SIMILAR_PRODUCTS = 4


class Example(NamedTuple):
    graph: crg.CRG
    without_donor: crg.CRG | None
    keys: np.ndarray
    bits: np.ndarray
    label: str
    products: set[str]


def examples_of(map_all: MapAll, rows: Sequence[tuple[str, str]]) -> list[Example]:
    """From (reaction, label) pairs. An unlabelled reaction whose map is a guess is passed over."""
    examples = []
    for mapped, (_, label) in zip(map_all([text for text, _ in rows]), rows, strict=True):
        if isinstance(mapped, MappedReaction) and (label or mapped.confidence >= _LEAST_CONFIDENCE):
            graph, small = mapped.graph, mapped.small_donors()
            partial = mapped.graph_without(small) if small else None
            bits, products = unary_bits(mapped.product), products_of(mapped.reaction)
            examples.append(Example(graph, partial, graph.keys(), bits, label, products))
    return examples


def class_numbers(examples: Sequence[Example]) -> np.ndarray:
    """-1 for no class. A label spreads to reactions with the same centre, leaving groups and
    surroundings, where the labelled ones agree."""

    def key(example: Example) -> tuple[int, int]:
        return example.keys[crg.WITH_LEAVING_GROUPS], example.keys[crg.SURROUNDINGS]

    votes: dict[tuple[int, int], Counter[str]] = defaultdict(Counter)
    for example in examples:
        if example.label:
            votes[key(example)][example.label] += 1
    agreed = {}
    for each, counts in votes.items():
        label, count = counts.most_common(1)[0]
        if count >= max(2, 0.9 * counts.total()):
            agreed[each] = label
    number = {label: at for at, label in enumerate(sorted({"", *(e.label for e in examples)}), -1)}
    return np.array([number[e.label or agreed.get(key(e), "")] for e in examples])


def draw_batches(
    examples: Sequence[Example], size: int, steps: int, chance: np.random.Generator
) -> Iterator[np.ndarray]:
    """Random pairs are all unlike, and teach little. So a batch holds runs of similar products,
    pairs with one centre (rare centres more often than their share), and labelled reactions."""
    shuffled = chance.permutation(UNARY_BITS * 3).reshape(3, -1).astype(np.int32)
    min_hashes = np.array([shuffled[:, e.bits].min(axis=1) for e in examples])
    by_product = np.lexsort(min_hashes.T)
    centres = np.array([e.keys[crg.SAME_CENTRE] for e in examples])
    by_centre = np.argsort(centres)
    _, firsts, counts = np.unique(centres[by_centre], return_index=True, return_counts=True)
    share = np.cumsum((counts - 0.9) ** 0.6)
    labelled = np.flatnonzero([bool(e.label) for e in examples])
    for _ in range(steps):
        starts = chance.integers(len(examples), size=size // 2 // _SIMILAR_PRODUCTS)
        runs = (starts[:, None] + np.arange(_SIMILAR_PRODUCTS)).ravel() % len(examples)
        kinds = np.searchsorted(share, chance.random(size // 10) * share[-1]).repeat(2)
        pairs = firsts[kinds] + chance.integers(counts[kinds])
        named = chance.choice(labelled, size * 3 // 10) if len(labelled) else labelled
        yield np.unique(np.concatenate([by_product[runs], by_centre[pairs], named]))
