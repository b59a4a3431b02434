"""How far to trust a model. Scores come from wells that took no part in fitting or choosing."""

import warnings
from dataclasses import dataclass

import numpy as np
from scipy.stats import spearmanr

from rxnscope.results import Validation
from rxnscope.yields import process
from rxnscope.yields.blend import Space, blended, choose_blends, fit_learners
from rxnscope.yields.campaign import Campaign
from rxnscope.yields.effects import baseline, means
from rxnscope.yields.factors import SUBSTRATE
from rxnscope.yields.splits import Split, splits_of

COVERAGE = 0.9
_FOLDS, _FEW_WELLS = 5, 40


@dataclass(frozen=True)
class Scale:
    """Between a response and the learners' scale of 0 to 1."""

    low: float
    high: float
    bounded: bool

    @classmethod
    def of(cls, campaign: Campaign) -> "Scale":
        y = campaign.y[campaign.measured]
        if campaign.in_percent:
            signed = campaign.responses.measure == "ee" and y.min() < 0
            # A plate of low results is stretched, or the learners would see only zeros.
            high = max(np.clip(3 * np.abs(y).max(), 1, 100), np.percentile(y, 99))
            return cls(-float(high) * signed, float(high), True)
        low = float(min(y.min(), 0) if y.min() < np.ptp(y) else y.min() - 0.1 * np.ptp(y))
        return cls(low, low + (1.1 * float(y.max() - low) or 1), False)

    def down(self, y: np.ndarray) -> np.ndarray:
        return (y - self.low) / (self.high - self.low)

    def up(self, share: np.ndarray) -> np.ndarray:
        share = share.clip(0, 1) if self.bounded else share.clip(0 if self.low == 0 else -np.inf)
        return self.low + share * (self.high - self.low)


@dataclass(frozen=True)
class Trial:
    scores: Validation
    wells: np.ndarray
    predicted: np.ndarray
    reach: float  # an interval is this many doubts to each side


def trials(campaign: Campaign, space: Space, model: str) -> list[Trial]:
    scale, splits = Scale.of(campaign), splits_of(campaign)
    y = scale.down(campaign.y)
    folds = [(s, *fold) for s in splits for fold in s.folds(campaign, campaign.measured, _FOLDS)]
    settings = [
        process.settings(space.levels, campaign.codes[train], y[train]) for _, train, _ in folds
    ]
    cases = [(split, train, each) for (split, train, _), each in zip(folds, settings, strict=True)]
    blends = choose_blends(campaign, space, y, cases, model)
    fitted = fit_learners(campaign, space, y, [case[1:] for case in cases], model, thorough=False)
    found = []
    for split in splits:
        own = [at for at, fold in enumerate(folds) if fold[0] == split]
        answers = [
            blended(*fitted[at](space, campaign.codes[folds[at][2]]), blends[at]) for at in own
        ]
        found.append(_trial(campaign, split, [folds[at][1:] for at in own], answers, model))
    return found


def _trial(
    campaign: Campaign,
    split: Split,
    folds: list[tuple[np.ndarray, np.ndarray]],
    answers: list[tuple[np.ndarray, np.ndarray]],
    model: str,
) -> Trial:
    scale, wells = Scale.of(campaign), np.concatenate([test for _, test in folds])
    fold = np.repeat(np.arange(len(folds)), [len(test) for _, test in folds])
    share, doubt = map(np.concatenate, zip(*answers, strict=True))
    predicted, actual = scale.up(share), campaign.y[wells]
    plain = np.concatenate([baseline(campaign, train, test) for train, test in folds])

    # Conformal: each fold's intervals are sized by the errors of the other folds.
    misses = np.abs(scale.down(actual).clip(0, 1 if scale.bounded else None) - share) / doubt
    units = split.units(campaign)[wells, 0]

    def reach(among: np.ndarray) -> float:
        level = min(
            COVERAGE
            * (
                1 + 1 / max(len(np.unique(units[among])), 1) ** (1 if split.factor is None else 1.3)
            ),
            0.99,
        )
        return float(np.quantile(misses[among], level)) if among.any() else 3.0

    covered = misses <= np.array([reach(fold != at) for at in range(len(folds))])[fold]
    figures = [
        _r2(actual, predicted),
        np.abs(actual - predicted).mean(),
        _r2(actual, plain),
        covered.mean(),
    ]
    if split.factor is not None:
        figures += _within(campaign, split.factor, folds, wells, fold, predicted, plain)
    rounded = [None if np.isnan(each) else round(float(each), 3) for each in figures]
    name = "blend" if model == "auto" else model
    return Trial(
        Validation(split.name, name, len(wells), *rounded), wells, predicted, reach(fold >= 0)
    )


def _r2(actual: np.ndarray, predicted: np.ndarray) -> float:
    return 1 - np.mean((actual - predicted) ** 2) / actual.var() if actual.var() else np.nan


def _within(
    campaign: Campaign,
    factor: int,
    folds: list[tuple[np.ndarray, np.ndarray]],
    wells: np.ndarray,
    fold: np.ndarray,
    predicted: np.ndarray,
    plain: np.ndarray,
) -> list[float]:
    """Means over unseen substrates, of what a chemist asks: are its conditions ranked rightly, and
    how good is the best of the model's three, against the three that were best on the others?"""
    held = campaign.of_kind(SUBSTRATE) if factor in campaign.of_kind(SUBSTRATE) else [factor]
    subjects = campaign.groups(held)[wells]
    conditions = campaign.groups([at for at in campaign.designed if at not in held])
    usual = []
    for train, _ in folds:
        size, centred = conditions.max() + 1, campaign.y[train] - campaign.y[train].mean()
        usual.append(means(conditions[train], centred, size, prior=1e-9))
    found = []
    for subject in np.unique(subjects):
        own = np.flatnonzero(subjects == subject)
        tried, group = np.unique(conditions[wells[own]], return_inverse=True)
        actual, ours, theirs = (
            means(group, each) for each in (campaign.y[wells[own]], predicted[own], plain[own])
        )
        if len(tried) > 3 and np.ptp(actual):
            with warnings.catch_warnings(action="ignore"):  # a constant prediction ranks nothing
                ranks = [np.nan_to_num(spearmanr(actual, each)[0]) for each in (ours, theirs)]
            rivals = usual[fold[own[0]]][tried] + 1e-6 * theirs
            found.append(
                [*ranks, *(actual[np.argsort(-each)[:3]].max() for each in (ours, rivals))]
            )
    return np.mean(found, axis=0).tolist() if found else []


def verdict(campaign: Campaign, scores: list[Validation]) -> str:
    first, *unseen = scores
    if first.r2 is None:
        return (
            "Every well has the same result, so the model has no skill: there is nothing to learn."
        )
    rough = " With so few wells, all these scores are rough." * (first.n < _FEW_WELLS)
    if first.r2 < max(0.1, 1.5 / first.n**0.5):  # chance alone gives this much now and then
        return (
            f"The model has no skill: on wells it has not seen, R² is {first.r2:.2f}, about what "
            f"guessing the mean gives. Do not use its predictions.{rough}"
        )
    sentences = [_on_unseen(campaign, each) for each in unseen]
    sentences = sentences or [
        "No substrate or reagent could be held out, so new ones are untested."
    ]
    quality = "well" if first.r2 >= 0.8 else "fairly well" if first.r2 >= 0.5 else "poorly"
    rival = "better than" if first.r2 > (first.baseline_r2 or 0) + 0.02 else "but no better than"
    sentences.append(
        f"It fills gaps among known components {quality} (R² {first.r2:.2f}, typical error "
        f"{first.mae:.3g}), {rival} the baseline ({first.baseline_r2:.2f})."
    )
    return " ".join(sentences) + rough


def _on_unseen(campaign: Campaign, score: Validation) -> str:
    column = score.split.partition(":")[2]
    substrate = any(f.name == column and f.kind == SUBSTRATE for f in campaign.factors)
    new = f'new {"substrates" if substrate else "reagents"} in "{column}"'
    r2, plain = score.r2 or 0, score.baseline_r2 or 0
    lead = (score.rank_correlation or 0) - (score.baseline_rank_correlation or 0)
    if r2 > max(plain + 0.05, 0.2) and lead > -0.02:
        said = f"The model beats the baseline on {new}"
    elif lead > 0.05 and (score.rank_correlation or 0) > 0.3:
        said = f"On {new}, the model ranks conditions better than the baseline, but trust no figure"
    else:
        said = f"The model is no better than the baseline on {new}"
    ranks = ""
    if score.rank_correlation is not None:
        ours, theirs = score.rank_correlation, score.baseline_rank_correlation
        ranks = f"; rank correlation within each {ours:.2f} against {theirs:.2f}"
    return f"{said} (R² {r2:.2f} against {plain:.2f}{ranks})."
