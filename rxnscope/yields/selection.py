"""Which wells go on a plate: the promising and the doubtful, and controls."""

import math

import numpy as np
from scipy.stats import norm

from rxnscope.yields.campaign import Campaign
from rxnscope.yields.effects import means
from rxnscope.yields.process import Posterior


def improvement(mean: np.ndarray, deviation: np.ndarray, best: np.ndarray) -> np.ndarray:
    """Expected improvement, on a best that is marked down so that near-best wells count too."""
    lead = (mean - 0.95 * best) / deviation.clip(1e-4)
    return deviation * (lead * norm.cdf(lead) + norm.pdf(lead))


def diverse(
    posterior: Posterior,
    options: np.ndarray,
    waiting: np.ndarray,
    mean: np.ndarray,
    deviation: np.ndarray,
    aim: np.ndarray,
    best: np.ndarray,
    count: int,
) -> list[int]:
    """Picks one well at a time. Each pick, and each pending well, is believed to give its mean,
    which takes away the doubt about wells like it."""
    covariance = posterior.covariance(np.vstack([options, waiting])).astype(float)
    variance, best = covariance.diagonal().clip(1e-6), best.copy()
    left, learnt = variance.copy(), np.zeros((len(waiting) + count, len(variance)))
    picked: list[int] = []
    for step in range(len(waiting) + min(count, len(options))):
        at = len(options) + step
        if step >= len(waiting):
            doubt = deviation * np.sqrt(left.clip(0) / variance)[: len(options)]
            gain = improvement(mean, doubt, best[aim])
            gain[picked] = -1
            picked.append(at := int(gain.argmax()))
            best[aim[at]] = max(best[aim[at]], mean[at])
        shared = covariance[at] - learnt[:step, at] @ learnt[:step]
        learnt[step] = shared / math.sqrt(max(left[at], 0) + posterior.noise)
        left -= learnt[step] ** 2
    return picked


def controls(campaign: Campaign, permitted: np.ndarray, count: int) -> np.ndarray:
    """The best measured well that fits the plate, then others spread down to the median."""
    wells = campaign.measured[permitted[campaign.measured]]
    if not len(wells) or count < 1:
        return np.empty(0, int)
    _, first, group = np.unique(campaign.replicates[wells], True, True)
    ranked = wells[first[np.argsort(-means(group, campaign.y[wells]), kind="stable")]]
    return ranked[np.linspace(0, len(ranked) // 2, count).astype(int)]
