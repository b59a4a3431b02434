"""From SynCat's probabilities to a name, as fine as the model is sure of."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import torch

from rxnscope.chem.mapped import MappedReaction
from rxnscope.classification.batches import Batch, Sides, as_written, by_size, with_centre
from rxnscope.classification.familiarity import capped, is_familiar
from rxnscope.classification.model import SynCat
from rxnscope.classification.tree import UNKNOWN, is_other

SURE = 0.6  # the least probability at which a name is given


@dataclass(frozen=True)
class Naming:
    model: SynCat
    sides: Sides
    probabilities: list[np.ndarray]  # for each level of the model
    bars: list[tuple[np.ndarray, np.ndarray]]  # for each level, of the inputs and of the outputs
    path: tuple[str, ...]  # codes from the top level down, as far as the model is sure
    probability: float | None
    familiar: bool  # whether the model has seen this centre under this name

    @property
    def code(self) -> str:
        return self.path[-1] if self.path else ""

    @property
    def name(self) -> str:
        return self.model.name_of(self.code) if self.path else UNKNOWN

    @property
    def levels(self) -> tuple[str | None, str | None, str | None]:
        """The superclass's and category's names, and the class's code; None where unsure."""
        if len(self.model.codes) == 1:
            return None, None, self.name if self.path else None
        superclass, category, code = (*self.path, None, None, None)[:3]
        name_of = self.model.name_of
        return superclass and name_of(superclass), category and name_of(category), code

    def ranked(self, level: int, count: int = 4) -> list[tuple[str, float]]:
        """The likeliest names at a level, with their probabilities."""
        probabilities, codes = self.probabilities[level], self.model.codes[level]
        best = np.argsort(-probabilities)[:count]
        return [(self.model.name_of(codes[at]), float(probabilities[at])) for at in best]


@torch.inference_mode()
def name_all(model: SynCat, reactions: Sequence[MappedReaction]) -> list[Naming]:
    inputs = [with_centre(m) if model.centre else as_written(m.reaction) for m in reactions]
    found: dict[int, Naming] = {}
    for chosen in by_size(inputs):
        output = model(Batch([inputs[index] for index in chosen], model.device))
        levels = [level.exp().cpu().numpy() for level in output.log_probabilities]
        bars = [[side.bars.cpu().numpy() for side in level] for level in output.attention]
        for at, index in enumerate(chosen):
            sides, probabilities = inputs[index], [level[at] for level in levels]
            own = [(i[at, : len(sides.inputs)], o[at, : len(sides.outputs)]) for i, o in bars]
            path, probability = _decided(model, probabilities)
            if not (familiar := is_familiar(model, sides, path)):
                probabilities = capped(model, probabilities, path)
                path, probability = _decided(model, probabilities)
            found[index] = Naming(model, sides, probabilities, own, path, probability, familiar)
    return [found[index] for index in range(len(reactions))]


def _decided(
    model: SynCat, probabilities: Sequence[np.ndarray]
) -> tuple[tuple[str, ...], float | None]:
    # SURE is above a half, so a sure class's parents are the likeliest of their own levels.
    path, probability = [], None
    for codes, level in zip(model.codes, probabilities, strict=True):
        best = level.argmax()
        if level[best] < SURE or is_other(codes[best]):
            break
        path.append(codes[best])
        probability = min(float(level[best]), 1.0)
    return tuple(path), probability


@dataclass(frozen=True)
class Reasons:
    pairs: list[tuple[int, int, float]]  # two inputs and their pair's weight, heaviest first
    atoms: tuple[list[np.ndarray], list[np.ndarray]]  # for each molecule of each side, 0 to 1


def reasons(naming: Naming, level: int) -> Reasons:
    """An atom matters by its state times the gradient of the likeliest name's log-odds."""
    model, sides = naming.model, naming.sides
    batch = Batch([sides], model.device)
    with torch.no_grad():
        states = model.atom_states(batch)
    output = model(batch, states.requires_grad_())
    scores = output.log_probabilities[level][0]
    best = int(scores.argmax())
    odds = scores[best] - torch.cat([scores[:best], scores[best + 1 :]]).logsumexp(0)
    (gradient,) = torch.autograd.grad(odds, states)
    weight = (gradient * states).sum(1).abs().detach().cpu().numpy()
    weight /= max(weight.max(), 1e-9)
    before, after = ([weight[batch.owner == m] for m in places[0]] for places in batch.places)
    count = len(sides.inputs)
    weights = output.attention[level][0].weights[0, count:].tolist()
    pairs = [(*pair, w) for pair, w in zip(combinations(range(count), 2), weights, strict=False)]
    return Reasons(sorted(pairs, key=lambda pair: -pair[2]), (before, after))
