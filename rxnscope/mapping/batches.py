"""Mapping problems as padded tensors."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numba import njit
from torch import Tensor

from rxnscope.chem import arrays
from rxnscope.chem.arrays import BEGIN, END, ENVIRONMENTS, ORDER
from rxnscope.chem.molecule import Molecule
from rxnscope.nn.layers import Gather

_ELEMENTS = (6, 7, 8, 9, 15, 16, 17, 35, 53, 5, 14, 1, 50, 12, 30, 3)
_ELEMENT_SLOT = np.full(256, len(_ELEMENTS))
_ELEMENT_SLOT[list(_ELEMENTS)] = np.arange(len(_ELEMENTS))
ATOM_FEATURES = 56
# Pairs of atoms in one batch: small enough that a batch stays in the processor's cache.
PAIRS_A_BATCH = 60_000


class Problem(NamedTuple):
    """Which atom of `inputs` became each atom of `product`?"""

    inputs: Sequence[Molecule]
    product: Molecule

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.product), sum(map(len, self.inputs))


class Side(NamedTuple):
    """One side of each of B problems, padded to N atoms. Padding has row and molecule -1."""

    rows: np.ndarray  # [B, N] in the batch's table of distinct molecules
    molecule: np.ndarray  # [B, N] place of the atom's molecule among the side's
    environments: np.ndarray  # [B, N, ENVIRONMENTS]
    orders: np.ndarray  # [B, N, N] bond orders
    ends: np.ndarray  # [bonds, 2], counted through all B * N atoms


class Batch:
    """Each distinct molecule is listed, and so encoded, once."""

    def __init__(self, problems: Sequence[Problem], device: torch.device) -> None:
        distinct: dict[Molecule, int] = {}
        inputs = np.full((len(problems), max(len(p.inputs) for p in problems)), -1)
        products = np.empty((len(problems), 1), int)
        for at, problem in enumerate(problems):
            products[at] = distinct.setdefault(problem.product, len(distinct))
            inputs[at, : len(problem.inputs)] = [
                distinct.setdefault(molecule, len(distinct)) for molecule in problem.inputs
            ]
        atoms, bonds = arrays.join([molecule.graph for molecule in distinct])
        starts = np.cumsum([(0, 0)] + [(len(m), len(m.graph.bonds)) for m in distinct], axis=0)
        table = np.concatenate([molecule.environments for molecule in distinct])
        self.product = Side(*_pad(products, starts, bonds, table))
        self.inputs = Side(*_pad(inputs, starts, bonds, table))
        self.device = device
        self.features = self.tensor(_features(atoms, bonds, _ELEMENT_SLOT))
        self.neighbours = Gather.neighbours(bonds[:, :2], len(atoms), device)
        self.likeness = _likeness(self.product.environments, self.inputs.environments)

    def tensor(self, values: np.ndarray) -> Tensor:
        return torch.as_tensor(values, device=self.device)


def similar_sizes(problems: Sequence[Problem], pairs: int = PAIRS_A_BATCH) -> Iterator[list[int]]:
    """Splits problems into batches with little padding, so a huge one inflates no other."""
    shapes = [problem.shape for problem in problems]
    chosen: list[int] = []
    rows = columns = 0
    for index in sorted(range(len(shapes)), key=lambda i: (shapes[i][1] // 12, shapes[i][0])):
        rows, columns = max(rows, shapes[index][0]), max(columns, shapes[index][1])
        if chosen and (len(chosen) + 1) * max(rows, 16) * columns > pairs:
            yield chosen
            chosen, (rows, columns) = [], shapes[index]
        chosen.append(index)
    if chosen:
        yield chosen


@njit(cache=True)
def _pad(
    members: np.ndarray, starts: np.ndarray, bonds: np.ndarray, table: np.ndarray
) -> tuple[np.ndarray, ...]:
    width = n_bonds = 0
    for problem in range(len(members)):
        size = 0
        for member in members[problem]:
            if member >= 0:
                size += starts[member + 1, 0] - starts[member, 0]
                n_bonds += starts[member + 1, 1] - starts[member, 1]
        width = max(width, size)
    rows = np.empty((len(members), width), np.int64)
    molecule = np.empty((len(members), width), np.int64)
    environments = np.empty((len(members), width, ENVIRONMENTS), np.int64)
    orders = np.zeros((len(members), width, width), np.int16)
    ends = np.empty((n_bonds, 2), np.int64)
    n_bonds = 0
    for problem in range(len(members)):
        for at in range(width):
            rows[problem, at] = molecule[problem, at] = environments[problem, at, 0] = -1
        at = 0
        for place in range(members.shape[1]):
            member = members[problem, place]
            if member < 0:
                break
            shift = at - starts[member, 0]
            for row in range(starts[member, 0], starts[member + 1, 0]):
                rows[problem, at], molecule[problem, at] = row, place
                for depth in range(ENVIRONMENTS):
                    environments[problem, at, depth] = table[row, depth]
                at += 1
            for bond in range(starts[member, 1], starts[member + 1, 1]):
                begin, end = bonds[bond, BEGIN] + shift, bonds[bond, END] + shift
                orders[problem, begin, end] = orders[problem, end, begin] = bonds[bond, ORDER]
                ends[n_bonds, 0], ends[n_bonds, 1] = problem * width + begin, problem * width + end
                n_bonds += 1
    return rows, molecule, environments, orders, ends


@njit(cache=True)
def _likeness(product: np.ndarray, inputs: np.ndarray) -> np.ndarray:
    """[B, P, R]: how many of two atoms' environments agree; 0 is another element, or padding."""
    likeness = np.empty((len(product), product.shape[1], inputs.shape[1]), np.int64)
    for problem in range(len(product)):
        for row in range(product.shape[1]):
            limit = ENVIRONMENTS if product[problem, row, 0] >= 0 else 0
            for column in range(inputs.shape[1]):
                n = 0
                while n < limit and product[problem, row, n] == inputs[problem, column, n]:
                    n += 1
                likeness[problem, row, column] = n
    return likeness


@njit(cache=True)
def _features(atoms: np.ndarray, bonds: np.ndarray, element_slot: np.ndarray) -> np.ndarray:
    features = np.zeros((len(atoms), ATOM_FEATURES), np.float32)
    for row in range(len(atoms)):
        atom = atoms[row]
        features[row, element_slot[atom[arrays.ELEMENT]]] = 1
        features[row, 17 + min(atom[arrays.DEGREE] - atom[arrays.HYDROGENS], 5)] = 1
        features[row, 23 + min(atom[arrays.HYDROGENS], 4)] = 1
        features[row, 29 + max(min(atom[arrays.CHARGE], 1), -1)] = 1
        features[row, 31 + min(atom[arrays.HYBRID], 5)] = 1
        features[row, 37 + min(atom[arrays.RING], 9)] = 1
        features[row, 47] = atom[arrays.AROMATIC]
    for bond in range(len(bonds)):
        for end in range(2):
            features[bonds[bond, end], 47 + bonds[bond, ORDER]] += 1
            features[bonds[bond, end], 53] += bonds[bond, arrays.IN_RING]
            if bonds[bond, ORDER] == arrays.DOUBLE:
                partner = atoms[bonds[bond, 1 - end], arrays.ELEMENT]
                features[bonds[bond, end], 54 + (partner == 8)] += 1
    return features
