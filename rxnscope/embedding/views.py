"""The paper's augmentation: a connected quarter of each graph is removed."""

import numpy as np
from numba import njit

from rxnscope.chem.features import GraphBatch

SHARE = 0.25


def view(
    batch: GraphBatch, chance: np.random.Generator, allowed: np.ndarray | None = None
) -> GraphBatch:
    """Removes 25% of each graph's atoms, breadth-first from a random origin.

    `allowed` restricts the removal to some atoms, as in the paper's perturbation study.
    """
    size = len(batch.graph)
    allowed = np.ones(size, bool) if allowed is None else allowed
    order = np.argsort(batch.ends.ravel(), kind="stable")
    firsts = np.searchsorted(batch.ends.ravel()[order], np.arange(size + 1))
    starts = np.searchsorted(batch.graph, np.arange(batch.size + 1))
    priority = np.where(allowed, chance.random(size), -1.0)
    return batch.keeping(_spared(starts, firsts, batch.ends[:, ::-1].ravel()[order], priority))


@njit(cache=True)
def _spared(
    starts: np.ndarray, firsts: np.ndarray, neighbours: np.ndarray, priority: np.ndarray
) -> np.ndarray:
    keep = np.ones(len(priority), np.bool_)
    queue = np.empty(len(priority), np.int64)
    for graph in range(len(starts) - 1):
        start, end = starts[graph], starts[graph + 1]
        quota, head, tail = int(SHARE * (end - start)), 0, 0
        while tail < quota:
            if head == tail:  # the first origin, or another once a piece is used up
                origin = start + np.argmax(priority[start:end])
                if priority[origin] < 0:
                    break
                found = np.full(1, origin)
            else:
                found = neighbours[firsts[queue[head]] : firsts[queue[head] + 1]]
                head += 1
            for atom in found:
                if priority[atom] >= 0 and tail < quota:
                    keep[atom], priority[atom], queue[tail] = False, -1.0, atom
                    tail += 1
    return keep
