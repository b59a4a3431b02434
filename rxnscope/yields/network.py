"""Small neural networks, which find the interactions in a well-filled plate.

A level enters as its coordinates in the space of its factor's likeness, so an unseen ligand has
a place too. The networks of every validation fold train at once, as one batched product.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from rxnscope.yields.factors import Described

_WIDTH, _AXES = 64, 24
_MIXTURE = np.array([0, 0.25, 0.25, 0.25, 0.25], np.float32)


def _likeness(levels: Described) -> np.ndarray:
    return np.tensordot(_MIXTURE, levels.similarities, 1)


def _axes(levels: Described, seen: np.ndarray) -> np.ndarray:
    """Kernel PCA of the seen levels: [levels + 1, axes], whose last row is an offset."""
    likeness, centring = _likeness(levels)[np.ix_(seen, seen)], np.eye(len(seen)) - 1 / len(seen)
    values, vectors = np.linalg.eigh(centring @ likeness @ centring)
    count = min(_AXES, len(seen) - 1)
    axes = np.zeros((len(levels.features) + 1, min(_AXES, len(levels.features) - 1)), np.float32)
    axes[seen, :count] = vectors[:, ::-1][:, :count] / np.sqrt(values[::-1][:count])
    axes[-1] = -likeness.mean(0) @ axes[seen]
    return axes


def _inputs(levels: Sequence[Described], axes: Sequence[np.ndarray], codes: np.ndarray) -> Tensor:
    places = (
        _likeness(e)[:, : len(a) - 1] @ a[:-1] + a[-1] for e, a in zip(levels, axes, strict=True)
    )
    return torch.from_numpy(np.hstack([each[codes[:, at]] for at, each in enumerate(places)]))


def _forward(weights: Sequence[Tensor], states: Tensor) -> Tensor:
    """[members, wells, inputs] to [members, wells]"""
    for at in range(0, len(weights), 2):
        states = torch.baddbmm(
            weights[at + 1], functional.silu(states) if at else states, weights[at]
        )
    return states[..., 0].sigmoid() * 1.1 - 0.05


@dataclass
class Network:
    axes: list[np.ndarray]
    weights: list[np.ndarray]

    def __call__(self, levels: Sequence[Described], codes: np.ndarray) -> np.ndarray:
        weights = [torch.from_numpy(each) for each in self.weights]
        parts = _inputs(levels, self.axes, codes).split(5000)
        return torch.cat(
            [_forward(weights, p.expand(len(weights[0]), -1, -1)).mean(0) for p in parts]
        ).numpy()


def fit_networks(
    levels: Sequence[Described], lessons: Sequence[tuple[np.ndarray, np.ndarray]], members: int
) -> list[Network]:
    """One ensemble for each pair of codes and responses."""
    axes = [
        [_axes(e, np.unique(codes[:, at])) for at, e in enumerate(levels)] for codes, _ in lessons
    ]
    inputs = torch.cat(
        [_inputs(levels, a, codes) for a, (codes, _) in zip(axes, lessons, strict=True)]
    )
    targets = torch.from_numpy(np.concatenate([y for _, y in lessons])).float()
    sizes = torch.tensor([len(y) for _, y in lessons])
    starts, counts = (
        each.repeat_interleave(members)[:, None] for each in (sizes.cumsum(0) - sizes, sizes)
    )

    chance, weights = torch.Generator().manual_seed(0), []
    for at, shape in enumerate([(inputs.shape[1], _WIDTH), *[(_WIDTH, _WIDTH)] * 2, (_WIDTH, 1)]):
        spread = shape[0] ** -0.5 if at else min(0.5, len(levels) ** -0.5)
        weights += [torch.randn(len(starts), *shape, generator=chance) * spread]
        weights += [torch.zeros(len(starts), 1, shape[1])]
    optimiser = torch.optim.AdamW(
        [w.requires_grad_() for w in weights], weight_decay=0.05, fused=True
    )
    largest = int(sizes.max())
    steps, batch = min(200 + largest // 2, 1600), min(max(largest // 8, 32), 128)
    for step in range(steps):
        optimiser.param_groups[0]["lr"] = 1e-2 * min((step + 1) / 30, 1, 2 * (1 - step / steps))
        chosen = starts + (
            torch.rand(len(starts), batch, generator=chance) * counts
        ).long().minimum(counts - 1)
        given = _forward(weights, functional.embedding(chosen, inputs))
        optimiser.zero_grad()
        (functional.smooth_l1_loss(given, targets[chosen], beta=0.1) * len(starts)).backward()
        optimiser.step()
    return [
        Network(own, [each.detach()[at * members : (at + 1) * members].numpy() for each in weights])
        for at, own in enumerate(axes)
    ]
