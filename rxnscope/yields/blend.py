"""The learners, and the blend of them that validates best inside its own training wells."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from rxnscope.errors import InputError
from rxnscope.results import YIELD_MODELS
from rxnscope.yields import process
from rxnscope.yields.campaign import Campaign
from rxnscope.yields.factors import Described, Factor, described
from rxnscope.yields.finetuning import Reactions, Wells, YieldEncoder, fine_tuned
from rxnscope.yields.forest import Forest
from rxnscope.yields.network import Network, fit_networks
from rxnscope.yields.splits import RANDOM, Fold, Split

FAST = ("process", "forest", "network")
_MIXES = np.array([mix for mix in product(range(11), repeat=3) if sum(mix) == 10]) / 10
# Where a choice rests on few wells or substrates it is drawn towards these.
_USUAL = np.array([0.35, 0.15, 0.5]), np.array([0.6, 0.4, 0.0])


@dataclass(frozen=True)
class Space:
    """The factors, with any new levels, as the learners need them."""

    factors: Sequence[Factor]
    known: list[int]  # how many levels each had in the campaign
    reactions: Reactions
    levels: list[Described]

    @classmethod
    def of(cls, factors: Sequence[Factor], known: list[int], reactions: Reactions) -> "Space":
        return cls(factors, known, reactions, list(map(described, factors, known)))

    def wells(self, codes: np.ndarray) -> Wells:
        return Wells.of(self.factors, self.levels, codes, self.reactions, self.known)


@dataclass
class Learners:
    """They learn and predict on a scale from 0 to 1. The process is always there, for its doubt."""

    process: process.Process
    forest: Forest | None = None
    network: Network | None = None
    encoder: YieldEncoder | None = None

    def __call__(self, space: Space, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Predictions [wells, 3] in the order of FAST, and the process's standard deviation."""
        mean, deviation = self.process.posterior(space.levels)(codes)
        if self.encoder:
            found = [self.encoder.predict(space.wells(codes), np.arange(len(codes)))] * 3
        else:
            others = self.forest, self.network
            found = [mean, *(each(space.levels, codes) if each else mean for each in others)]
        return np.stack(found, 1), deviation


def fit_learners(
    campaign: Campaign,
    space: Space,
    y: np.ndarray,
    lessons: Sequence[tuple[np.ndarray, np.ndarray]],
    model: str,
    thorough: bool,
) -> list[Learners]:
    """For each pair of training wells and settings of the process."""
    if model not in YIELD_MODELS:
        raise InputError(f'The models are {", ".join(YIELD_MODELS)}; "{model}" is not one.')
    data = [(campaign.codes[wells], y[wells]) for wells, _ in lessons]
    found = [
        Learners(process.Process.fit(s, *each)) for (_, s), each in zip(lessons, data, strict=True)
    ]
    if model in ("auto", "network") and data:
        networks = fit_networks(space.levels, data, 8 if thorough else 2)
        for learners, network in zip(found, networks, strict=True):
            learners.network = network
    everything = space.wells(campaign.codes) if model in ("rxnclf", "gin") else None
    for learners, each, (wells, _) in zip(found, data, lessons, strict=True):
        if model in ("auto", "forest"):
            learners.forest = Forest.fit(space.levels, *each, 120 if thorough else 30)
        if everything:
            (train, stop), *_ = Split(RANDOM, None).folds(campaign, wells, 16) or [(wells, wells)]
            learners.encoder = fine_tuned(
                everything, y, train, stop, space.known, model == "rxnclf"
            )
    return found


def choose_blends(
    campaign: Campaign,
    space: Space,
    y: np.ndarray,
    cases: Sequence[tuple[Split, np.ndarray, np.ndarray]],
    model: str,
) -> list[np.ndarray]:
    """For each split, training wells and settings: the weights that did best on a quarter of those
    wells, held out in the same way."""
    if model != "auto":
        return [np.eye(3)[FAST.index(model) if model in FAST else 0]] * len(cases)
    inner: dict[int, Fold] = {
        at: folds[0]
        for at, (split, wells, _) in enumerate(cases)
        if (folds := split.folds(campaign, wells, 4))
    }
    lessons = [(train, cases[at][2]) for at, (train, _) in inner.items()]
    blends = [_USUAL[split.factor is not None] for split, _, _ in cases]
    fitted = fit_learners(campaign, space, y, lessons, model, thorough=False)
    for (at, (_, test)), learners in zip(inner.items(), fitted, strict=True):
        given = learners(space, campaign.codes[test])[0]
        best = _MIXES[((given @ _MIXES.T - y[test, None]) ** 2).mean(0).argmin()]
        split = cases[at][0]
        evidence = len(np.unique(split.units(campaign)[test, 0])) / (
            40 if split.factor is None else 20
        )
        blends[at] = (evidence * best + blends[at]) / (evidence + 1)
    return blends


def blended(
    given: np.ndarray, deviation: np.ndarray, blend: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The prediction, and a doubt that an interval is a multiple of."""
    return given @ blend, np.sqrt(deviation**2 + given.var(1) + 1e-4)
