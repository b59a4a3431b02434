"""A fitted yield model, with the campaign that it learnt from and its validation."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from rxnscope.chem.mapped import MappedReaction
from rxnscope.errors import InputError
from rxnscope.pipeline import Pipeline
from rxnscope.readers.reading import Reading
from rxnscope.readers.rows import rows_of
from rxnscope.readers.table import Table
from rxnscope.results import Prediction, Validation
from rxnscope.yields import process
from rxnscope.yields.blend import Learners, Space, blended, choose_blends, fit_learners
from rxnscope.yields.campaign import Campaign
from rxnscope.yields.factors import NUMBER, SUBSTRATE, Factor
from rxnscope.yields.finetuning import Reactions, substrates_of
from rxnscope.yields.levels import levels_in
from rxnscope.yields.limits import MAX_LEVELS_WITH_NEW, MAX_PREDICTED, check_levels, check_wells
from rxnscope.yields.splits import splits_of
from rxnscope.yields.validation import Scale, Trial, trials, verdict

FEWEST_WELLS = 8
_UNTESTED = 1.5  # widens the intervals of a kind of novelty that no validation covered


@dataclass(frozen=True, eq=False)
class YieldModel:
    campaign: Campaign
    reactions: Reactions
    learners: Learners
    blends: Sequence[np.ndarray]  # for wells of known components, and for the rest
    trials: Sequence[Trial] = ()
    verdict: str = ""
    scale: Scale = field(default=Scale(0, 100, True))

    @property
    def validations(self) -> list[Validation]:
        return [trial.scores for trial in self.trials]

    def space(self, factors: Sequence[Factor], reactions: Reactions | None = None) -> Space:
        known = [len(factor.levels) for factor in self.campaign.factors]
        return Space.of(factors, known, {**(reactions or {}), **self.reactions})

    def coded(
        self, table: Table, factors: Sequence[Factor] = ()
    ) -> tuple[list[Factor], np.ndarray]:
        """Another table's rows as codes, with the factors grown to hold its new levels."""
        pairs = [f.coded(levels_in(table, f)) for f in factors or self.campaign.factors]
        grown = [factor for factor, _ in pairs]
        check_levels(grown, MAX_LEVELS_WITH_NEW, "Split the file into parts.")
        return grown, np.stack([codes for _, codes in pairs], 1)

    @cached_property
    def _seen(self) -> list[np.ndarray]:
        return [np.unique(column) for column in self.campaign.codes[self.campaign.measured].T]

    def unseen(self, factors: Sequence[Factor], codes: np.ndarray) -> list[str]:
        """For each well, its components that no measured well had, and its numbers out of range."""
        columns = []
        for at in self.campaign.designed:
            factor, seen = factors[at], set(self._seen[at].tolist())
            values = [value for k in seen if (value := factor.levels[k].value) is not None]
            if factor.kind == NUMBER and values:
                low, high = min(values), max(values)
                seen |= {
                    k
                    for k, e in enumerate(factor.levels)
                    if e.value is not None and low <= e.value <= high
                }
            names = [
                "" if k in seen else f"{factor.name}: {n}" for k, n in enumerate(factor.labels)
            ]
            columns.append([names[code] for code in codes[:, at].tolist()])
        return ["; ".join(filter(None, row)) for row in zip(*columns, strict=True)] or [""] * len(
            codes
        )

    def predictions(
        self, space: Space, codes: np.ndarray, also: Sequence[str] = ()
    ) -> list[Prediction]:
        unseen = self.unseen(space.factors, codes)
        unseen = [
            "; ".join(filter(None, pair))
            for pair in zip(unseen, also or [""] * len(codes), strict=True)
        ]
        novel, answers = np.array(list(map(bool, unseen))), self.learners(space, codes)
        (usual, doubt), (cautious, _) = (blended(*answers, blend) for blend in self.blends)
        share, first = (
            np.where(novel, cautious, usual),
            self.trials[0].reach if self.trials else 2.0,
        )
        further = max((t.reach for t in self.trials[1:]), default=_UNTESTED * first)
        margin = doubt * np.where(novel, max(further, 1.1 * first), first)
        figures = self.scale.up(np.stack([share, share - margin, share + margin], 1)).tolist()
        return [
            Prediction(
                row,
                "ok",
                "",
                float(f"{middle:.4g}"),
                float(f"{low:.4g}"),
                float(f"{high:.4g}"),
                names,
            )
            for row, ((middle, low, high), names) in enumerate(zip(figures, unseen, strict=True), 1)
        ]

    def predict(self, table: Table) -> list[Prediction]:
        check_wells(len(table.rows), MAX_PREDICTED, "A file to predict")
        factors, codes = self.coded(table)
        # A column that never varied has taught the model nothing, so another value there is unseen.
        changed: list[list[str]] = [[] for _ in table.rows]
        for factor in self.campaign.fixed:
            try:
                grown, own = factor.coded(levels_in(table, factor))
            except InputError:
                continue
            for at in np.flatnonzero(own).tolist():
                changed[at].append(f"{factor.name}: {grown.labels[own[at]]}")
        drawn = reactions_of(table, Reading(), factors, codes) if self.learners.encoder else {}
        found = self.predictions(
            self.space(factors, drawn), codes, ["; ".join(each) for each in changed]
        )
        for at, fault in table.faults.items():
            found[at] = Prediction(at + 1, "rejected", fault)
        return found


def reactions_of(
    table: Table, reading: Reading, factors: Sequence[Factor], codes: np.ndarray
) -> dict[str, str]:
    """The mapped reaction of each set of substrates, where the table gives products."""
    try:
        rows = rows_of(table, reading)
    except InputError:
        return {}
    keys = zip(substrates_of(factors, codes), rows, strict=True)
    texts = {key: row.text for key, row in reversed(list(keys)) if not row.fault}
    mapped = zip(texts, Pipeline.shipped("cpu").map(list(texts.values())), strict=True)
    return {key: each.smiles for key, each in mapped if isinstance(each, MappedReaction)}


def space_of(campaign: Campaign, model: str) -> Space:
    distinct = len(np.unique(campaign.replicates[campaign.measured]))
    if distinct < FEWEST_WELLS:
        raise InputError(
            f"{' '.join(campaign.notes)} This campaign is too small to model: it takes results for "
            f"{FEWEST_WELLS} different wells, and has {distinct}."
        )
    reactions = {}
    if model in ("rxnclf", "gin"):
        if not any(
            f.kind == SUBSTRATE and f.levels[0].smiles for f in campaign.factors + campaign.fixed
        ):
            raise InputError(f"The {model} model needs the structures of the reactants.")
        reactions = reactions_of(
            campaign.table, Reading(roles=campaign.roles), campaign.factors, campaign.codes
        )
    return Space.of(campaign.factors, [len(f.levels) for f in campaign.factors], reactions)


def evaluate(campaign: Campaign, model: str = "auto") -> tuple[list[Trial], str]:
    return _validated(campaign, space_of(campaign, model), model)


def _validated(campaign: Campaign, space: Space, model: str) -> tuple[list[Trial], str]:
    found = trials(campaign, space, model)
    return found, verdict(campaign, [trial.scores for trial in found])


def fit(campaign: Campaign, model: str = "auto", validate: bool = True) -> YieldModel:
    space, scale, wells = space_of(campaign, model), Scale.of(campaign), campaign.measured
    y = scale.down(campaign.y)
    settings = process.settings(space.levels, campaign.codes[wells], y[wells])
    cases = [(split, wells, settings) for split in splits_of(campaign)[:2]]
    blends = choose_blends(campaign, space, y, cases, model)
    (learners,) = fit_learners(campaign, space, y, [(wells, settings)], model, thorough=True)
    tested = _validated(campaign, space, model) if validate else ([], "")
    return YieldModel(campaign, space.reactions, learners, [blends[0], blends[-1]], *tested, scale)
