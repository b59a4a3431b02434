"""A Gaussian process over wells. Two wells are as alike as the product of their factors' likeness.

Each factor's kernel is a learnt mixture of its `similarities`, so the data decide whether a
factor matters, and whether its levels' structures do. Two such products are summed: a smooth one
and a rough one.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from rxnscope.yields.factors import Described

_TERMS, _STEPS = 2, 24
_WELLS_A_STEP = 256
_MOST_WELLS = 6000  # the solve is cubic; the other models still see every well
_FLOOR = 1e-3
# Percentages pile up at both ends, and are nearer Gaussian as angles.
_MARGIN = 0.03


def _to_angle(share: np.ndarray) -> np.ndarray:
    return np.arcsin(np.sqrt((share.clip(0, 1 + _MARGIN) + _MARGIN) / (1 + 3 * _MARGIN)))


def _from_angle(angle: np.ndarray) -> np.ndarray:
    return np.sin(angle.clip(0, np.pi / 2)) ** 2 * (1 + 3 * _MARGIN) - _MARGIN


def _factor_kernels(mixtures: Tensor, levels: Sequence[Described]) -> list[Tensor]:
    """For each factor, [terms, levels, levels]."""
    shares = mixtures.softmax(-1)
    return [
        torch.einsum("tc,clm->tlm", shares[:, at], torch.from_numpy(each.similarities))
        for at, each in enumerate(levels)
    ]


def _terms(
    kernels: Sequence[Tensor], sizes: Tensor, rows: np.ndarray, columns: np.ndarray
) -> np.ndarray:
    """[terms, rows, columns]"""
    found = np.empty((_TERMS, len(rows), len(columns)), np.float32)
    found[:] = sizes.exp().numpy()[:, None, None]
    for at, kernel in enumerate(kernels):
        for term, table in zip(found, kernel.numpy(), strict=True):
            term *= table[:, columns[:, at]].take(rows[:, at], axis=0)
    return found


def settings(levels: Sequence[Described], codes: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The likeliest mixtures, sizes of the terms and noise, as one vector."""
    prior = torch.zeros(_TERMS, len(levels), 5)
    prior[..., 0], prior[..., 1] = (
        torch.tensor([[1.0], [-0.5]]) + np.log(max(len(levels) / 5, 1)),
        -1,
    )
    mixtures, scales = prior.clone().requires_grad_(), torch.tensor([0.5, -1.5, -3.0])
    optimiser, chance = torch.optim.Adam([mixtures, scales]), np.random.default_rng(0)
    angles = _to_angle(y)
    z = torch.from_numpy((angles - angles.mean()) / (angles.std() or 1)).float()
    for step in range(_STEPS):
        # Wells that share their levels, since a thin random sample would show no interactions.
        drawn = [chance.random(len(each.features))[codes[:, at]] for at, each in enumerate(levels)]
        chosen = np.argsort(np.sum(drawn, axis=0))[:_WELLS_A_STEP]
        part, kernels = codes[chosen], _factor_kernels(mixtures, levels)
        with torch.no_grad():
            terms = torch.from_numpy(_terms([k.detach() for k in kernels], scales[:-1], part, part))
            noise = scales[-1].exp()
            covariance = terms.sum(0) + (noise + _FLOOR) * torch.eye(len(part))
            inverse = torch.cholesky_inverse(torch.linalg.cholesky(covariance))
            pull = inverse @ z[chosen]
            slope = 0.5 * (inverse - pull[:, None] * pull)  # of the loss, in the covariance
            terms *= slope
            scales.grad = torch.cat([terms.sum((1, 2)), noise * slope.trace()[None]])
        loss = ((mixtures - prior) ** 2).sum() / 8
        for at, kernel in enumerate(kernels):
            present, place = np.unique(part[:, at], return_inverse=True)
            member = torch.eye(len(present))[place]
            loss = (
                loss + (member.T @ terms @ member * kernel[:, present][:, :, present].log()).sum()
            )
        mixtures.grad = None
        loss.backward()
        optimiser.param_groups[0]["lr"] = 0.35 * (1 - step / _STEPS) + 0.02
        optimiser.step()
    return torch.cat([mixtures.detach().ravel(), scales]).numpy()


@dataclass
class Process:
    settings: np.ndarray
    codes: np.ndarray
    y: np.ndarray

    @classmethod
    def fit(cls, settings: np.ndarray, codes: np.ndarray, y: np.ndarray) -> "Process":
        kept = np.sort(np.random.default_rng(0).permutation(len(y))[:_MOST_WELLS])
        return cls(settings, codes[kept], y[kept])

    def posterior(self, levels: Sequence[Described]) -> "Posterior":
        return Posterior(self, levels)


class Posterior:
    def __init__(self, process: Process, levels: Sequence[Described]) -> None:
        vector, self.codes = torch.from_numpy(process.settings), process.codes
        self.kernels = _factor_kernels(vector[: -_TERMS - 1].view(_TERMS, -1, 5), levels)
        self.sizes, self.noise = vector[-_TERMS - 1 : -1], float(vector[-1].exp()) + _FLOOR
        z = _to_angle(process.y)
        self.centre, self.spread = z.mean(), z.std() or 1.0
        covariance = self.between(self.codes, self.codes)
        covariance.diagonal().add_(self.noise)
        self.root, failed = torch.linalg.cholesky_ex(covariance)
        if failed:  # single precision is enough unless many wells are all but identical
            self.root = torch.linalg.cholesky(
                covariance.double() + 0.01 * torch.eye(len(z))
            ).float()
        self.white = self._whitened(
            torch.from_numpy((z - self.centre) / self.spread).float()[:, None]
        )

    def between(self, rows: np.ndarray, columns: np.ndarray) -> Tensor:
        blocks = (rows[at : at + 256] for at in range(0, len(rows), 256))
        return torch.from_numpy(
            np.concatenate([_terms(self.kernels, self.sizes, b, columns).sum(0) for b in blocks])
        )

    def _whitened(self, values: Tensor) -> Tensor:
        return torch.linalg.solve_triangular(self.root, values, upper=False)

    def __call__(self, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mean and the standard deviation of a well's result."""
        means, deviations = [], []
        for start in range(0, len(codes), 2000):
            seen = self._whitened(self.between(codes[start : start + 2000], self.codes).T)
            middle = (self.white.T @ seen)[0].numpy() * self.spread + self.centre
            left = (self.sizes.exp().sum() - (seen**2).sum(0)).clamp(min=0) + self.noise
            reach = left.sqrt().numpy() * self.spread * 3**0.5
            # Three-point Gauss-Hermite quadrature takes both back from angles.
            points = _from_angle(np.stack([middle - reach, middle, middle + reach]))
            means.append(np.average(points, 0, [1, 4, 1]))
            deviations.append(np.average((points - means[-1]) ** 2, 0, [1, 4, 1]) ** 0.5)
        return np.concatenate(means), np.concatenate(deviations)

    def covariance(self, codes: np.ndarray) -> np.ndarray:
        """Of what is still unknown about these wells, noise aside."""
        seen = self._whitened(self.between(codes, self.codes).T)
        return (self.between(codes, codes) - seen.T @ seen).numpy()
