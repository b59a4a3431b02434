"""What worked, read straight from the wells."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import stats

from rxnscope.yields.campaign import Campaign
from rxnscope.yields.factors import SUBSTRATE

_ROUNDS, _BORROWED = 12, 6


def means(groups: np.ndarray, values: np.ndarray, size: int = 0, prior: float = 0) -> np.ndarray:
    counts = np.bincount(groups, minlength=size) + prior
    return np.bincount(groups, values, size) / np.where(counts > 0, counts, 1)


def level_means(
    columns: Sequence[np.ndarray], wells: np.ndarray, y: np.ndarray, priors: Sequence[float]
) -> list[np.ndarray]:
    """Each level's mean about the whole mean, net of the other factors, so that two factors which
    go together are not both credited with one effect. A level with no well gets 0."""
    left, effects = y[wells] - y[wells].mean(), [np.zeros(each.max() + 1) for each in columns]
    for _ in range(_ROUNDS):
        for at, column in enumerate(columns):
            codes = column[wells]
            left = left + effects[at][codes]
            effects[at] = means(codes, left, len(effects[at]), priors[at])
            left = left - effects[at][codes]
    return effects


def baseline(campaign: Campaign, train: np.ndarray, test: np.ndarray) -> np.ndarray:
    """The plain rival of every model: the means of a well's levels, added up."""
    columns, y = [campaign.codes[:, at] for at in campaign.designed], campaign.y
    effects = level_means(columns, train, y, [1.0] * len(columns))
    total = sum(
        (e[column[test]] for e, column in zip(effects, columns, strict=True)), np.zeros(len(test))
    )
    return (y[train].mean() + total).clip(y[train].min(), y[train].max())


class Effect(NamedTuple):
    level: int
    effect: float  # above the factor's average, on the same substrates
    margin: float  # of a 95% interval; NaN if no level has two wells
    wells: int
    substrates: int


def effects_of(campaign: Campaign, factor: int) -> list[Effect]:
    """Best first. Each substrate pair's own mean is taken out, and each pair counts once."""
    wells, y = campaign.measured, campaign.y
    others = [
        at for at in campaign.designed if at != factor and at not in campaign.of_kind(SUBSTRATE)
    ]
    within = campaign.substrates * (factor not in campaign.of_kind(SUBSTRATE))
    columns = [within, *(campaign.codes[:, at] for at in (*others, factor))]
    fitted = level_means(columns, wells, y, [0.0] + [1.0] * (len(columns) - 1))
    left = y - y[wells].mean() - sum(e[c] for e, c in zip(fitted[:-1], columns[:-1], strict=True))
    samples, counts = {}, {}
    for level in np.unique(columns[-1][wells]).tolist():
        own = wells[columns[-1][wells] == level]
        pairs = np.unique(within[own], return_inverse=True)[1]
        samples[level] = means(pairs, left[own]) if pairs.max() >= 2 else left[own]
        counts[level] = len(own), int(pairs.max()) + 1
    squares = {level: sample.var() * len(sample) for level, sample in samples.items()}
    freedom = sum(len(sample) - 1 for sample in samples.values())
    # Two wells say little of their own spread, so each level borrows a few degrees from the rest.
    borrowed, pooled = min(_BORROWED, freedom), sum(squares.values()) / max(freedom, 1)
    found = []
    for level, sample in samples.items():
        degrees = len(sample) - 1 + borrowed
        variance = (squares[level] + borrowed * pooled) / max(degrees, 1)
        margin = float(stats.t.ppf(0.975, degrees) * (variance / len(sample)) ** 0.5)
        found.append(Effect(level, float(sample.mean()), margin, *counts[level]))
    return sorted(found, key=lambda each: -each.effect)


class Best(NamedTuple):
    well: int  # the first with these conditions
    mean: float
    repeats: int


def best_conditions(campaign: Campaign, targets: np.ndarray, count: int = 3) -> list[list[Best]]:
    """For each target (a product), its best conditions by the mean of their replicates."""
    wells, values = campaign.measured, campaign.responses.values
    _, first, group, repeats = np.unique(campaign.replicates[wells], True, True, True)
    average, found = means(group, values[wells]), dict[int, list[Best]]()
    for at in np.argsort(-average, kind="stable").tolist():
        best = found.setdefault(targets[wells[first[at]]], [])
        if len(best) < count:
            best.append(Best(int(wells[first[at]]), float(average[at]), int(repeats[at])))
    return list(found.values())


def replicate_spread(campaign: Campaign) -> tuple[int, float]:
    """How many conditions were run more than once, and their pooled standard deviation."""
    wells = campaign.measured
    _, group, repeats = np.unique(campaign.replicates[wells], False, True, True)
    values = campaign.y[wells]
    squares, freedom = ((values - means(group, values)[group]) ** 2).sum(), (repeats - 1).sum()
    return int((repeats > 1).sum()), float((squares / freedom) ** 0.5) if freedom else np.nan
