"""Turns the search's evidence into the probability that a map is right."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression

from rxnscope.chem.agreement import signature
from rxnscope.chem.mapped import MappedReaction
from rxnscope.chem.reaction import Reaction, Species
from rxnscope.mapping.batches import Problem
from rxnscope.mapping.mapper import Mapper
from rxnscope.mapping.model import PairScorer
from rxnscope.mapping.search import best_map

_FEWEST = 5  # right maps, and wrong ones, that a fit needs


def calibrate(model: PairScorer, references: Sequence[Reaction]) -> str:
    """Fits the model's calibration on mapped reactions it was not trained on, and reports."""
    mapper, right, problems = Mapper(model), [], []
    wanted = [
        replace(each.reaction, outputs=(each.reaction.outputs[each.main],))
        for each in mapper(references, keep_map=True)
        if isinstance(each, MappedReaction)
    ]
    blind = [Reaction(_unnumbered(each.inputs), _unnumbered(each.outputs)) for each in wanted]
    for reference, ours in zip(mapper(wanted, keep_map=True), mapper(blind), strict=True):
        if isinstance(reference, MappedReaction) and isinstance(ours, MappedReaction):
            right.append(signature(ours.written()) == signature(reference.written()))
            distinct = {species.molecule.key: species.molecule for species in ours.inputs}
            problems.append(Problem(list(distinct.values()), ours.product))
    if min(sum(right), len(right) - sum(right)) < _FEWEST:
        return "There are too few validation reactions to calibrate the confidence."
    evidence = np.array([best_map(scored).evidence for scored in model.score(problems)])
    fitted = LogisticRegression(C=10, fit_intercept=False).fit(evidence, right)
    model.calibration.copy_(torch.as_tensor(fitted.coef_[0]))
    return f"{np.mean(right):.1%} of {len(right):,} validation maps agree with their reference."


def _unnumbered(side: Sequence[Species]) -> tuple[Species, ...]:
    return tuple(species._replace(numbers=None) for species in side)
