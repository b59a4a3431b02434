"""Batches of condensed reaction graphs with Chemprop 2's features (its REAC_DIFF mode).

Each atom and bond has its reactant features, then the product's minus the reactant's.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numba import njit
from rdkit import Chem

from rxnscope.chem import arrays
from rxnscope.chem.crg import CENTRE, CRG

if TYPE_CHECKING:
    from torch_geometric.data import Batch

_ELEMENT_SLOTS, _ONE_SIDE = 38, 72
ATOM_FEATURES = 2 * _ONE_SIDE - _ELEMENT_SLOTS
BOND_FEATURES = 28
_MASS = np.array([Chem.GetPeriodicTable().GetAtomicWeight(number) for number in range(119)])
_BOND_FIELDS = (arrays.ORDER, arrays.CONJUGATED, arrays.IN_RING, arrays.STEREO)
_BOND_SIZES = (6, 2, 2, 6)


class GraphBatch(NamedTuple):
    atoms: np.ndarray  # [atoms, ATOM_FEATURES]
    flags: np.ndarray  # [atoms], as in `crg`
    graph: np.ndarray  # [atoms]: which of the `size` graphs each is in
    ends: np.ndarray  # [bonds, 2]
    kinds: np.ndarray  # [bonds]: rows of `kind_features`
    kind_features: np.ndarray  # [distinct bonds, BOND_FEATURES]
    size: int

    def keeping(self, keep: np.ndarray) -> "GraphBatch":
        """The subgraphs on the atoms marked True."""
        intact = keep[self.ends].all(axis=1)
        return self._replace(
            atoms=self.atoms[keep],
            flags=self.flags[keep],
            graph=self.graph[keep],
            ends=(np.cumsum(keep) - 1)[self.ends[intact]],
            kinds=self.kinds[intact],
        )

    def to_geometric(self) -> "Batch":
        # Importing torch-geometric takes seconds, so the app and the command never do.
        import torch
        from torch_geometric.data import Batch, Data

        directed = torch.as_tensor(np.stack([self.ends, self.ends[:, ::-1]], 1).reshape(-1, 2).T)
        features = torch.as_tensor(self.kind_features[self.kinds.repeat(2)])
        sizes = np.bincount(self.graph, minlength=self.size)
        edges = (2 * np.bincount(self.graph[self.ends[:, 0]], minlength=self.size)).tolist()
        parts = zip(
            torch.as_tensor(self.atoms).split(sizes.tolist()),
            torch.as_tensor(self.flags & CENTRE > 0).split(sizes.tolist()),
            directed.long().split(edges, dim=1),
            features.split(edges),
            (np.cumsum(sizes) - sizes).tolist(),
            strict=True,
        )
        return Batch.from_data_list(
            [
                Data(x=x, edge_index=index - first, edge_attr=bonds, centre=centre)
                for x, centre, index, bonds, first in parts
            ]
        )


def batch_of(graphs: Sequence[CRG]) -> GraphBatch:
    sizes = np.array([len(graph.flags) for graph in graphs])
    shift = (np.cumsum(sizes) - sizes).repeat([len(graph.ends) for graph in graphs])
    fields = np.concatenate([graph.bonds for graph in graphs])[:, :, _BOND_FIELDS].reshape(-1, 8)
    codes, kinds = np.unique(np.ravel_multi_index(fields.T, 2 * _BOND_SIZES), return_inverse=True)
    distinct = np.unravel_index(codes, 2 * _BOND_SIZES)
    before, after = _bond_features(*distinct[:4]), _bond_features(*distinct[4:])
    return GraphBatch(
        _atom_features(np.concatenate([graph.atoms for graph in graphs]), _MASS),
        np.concatenate([graph.flags for graph in graphs]),
        np.arange(len(graphs)).repeat(sizes),
        np.concatenate([graph.ends for graph in graphs]) + shift[:, None],
        kinds,
        np.hstack([before, after - before]),
        len(graphs),
    )


def _bond_features(
    order: np.ndarray, conjugated: np.ndarray, in_ring: np.ndarray, stereo: np.ndarray
) -> np.ndarray:
    features = np.zeros((len(order), BOND_FEATURES // 2), np.float32)
    features[:, :5] = order[:, None] == np.arange(5)  # the first slot is "no bond"
    features[:, 5], features[:, 6] = conjugated, in_ring
    features[np.arange(len(order)), 7 + stereo] = order > 0
    return features


@njit(cache=True)
def _atom_features(atoms: np.ndarray, masses: np.ndarray) -> np.ndarray:
    features = np.zeros((len(atoms), ATOM_FEATURES), np.float32)
    shift = _ONE_SIDE - _ELEMENT_SLOTS
    for row in range(len(atoms)):
        element = atoms[row, 0, arrays.ELEMENT]
        features[row, element - 1 if 1 <= element <= 36 else 36 if element == 53 else 37] = 1
        for side, offset, sign in ((0, 0, 1), (0, shift, -1), (1, shift, 1)):
            atom, out = atoms[row, side], features[row, offset:]
            if atom[arrays.DEGREE] == 0 and atom[arrays.HYBRID] == 0:
                continue  # absent from this side, where it has its element alone
            charge, hybrid = atom[arrays.CHARGE], atom[arrays.HYBRID]
            out[38 + min(atom[arrays.DEGREE], 6)] += sign
            out[45 + ((1, 0, 4, 2, 3)[charge + 2] if abs(charge) <= 2 else 5)] += sign
            out[51 + atom[arrays.PARITY]] += sign
            out[56 + min(atom[arrays.HYDROGENS], 5)] += sign
            out[62 + (7, 0, 1, 2, 4, 3, 5, 6, 7)[min(hybrid, 8)]] += sign
            out[70] += sign * atom[arrays.AROMATIC]
            mass = atom[arrays.ISOTOPE] if atom[arrays.ISOTOPE] else masses[element]
            out[71] += sign * np.float32(0.01 * mass)
    return features
