"""Trains the mapper on reactions that carry a good atom map."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from rxnscope.chem.holdout import is_validation, products_of
from rxnscope.chem.parsing import readable_reactions
from rxnscope.chem.reaction import Reaction
from rxnscope.mapping.batches import Batch, Problem, similar_sizes
from rxnscope.mapping.examples import examples_of, textbook_reactions, vary
from rxnscope.mapping.model import PairScorer
from rxnscope.nn.fitting import fit
from rxnscope.nn.weights import save_model

_PAIRS_A_STEP = 90_000
# Each network, and the power by which it draws a common centre less often than its share.
SIZES = {
    "quick": ({"width": 64, "layers": 3, "rounds": 2}, 0.2),
    "careful": ({"width": 128, "layers": 4, "rounds": 4}, 0.45),
}

Lesson = tuple[Problem, np.ndarray]
Marked = tuple[Batch, Tensor, Tensor]  # with its wrong pairs [B, P, R + 1] and counted atoms [B, P]


def split(texts: Iterable[str], frozen: frozenset[str]) -> tuple[list[Reaction], list[Reaction]]:
    """The mapped reactions to train on and to validate on; none makes a frozen product."""
    training: list[Reaction] = []
    validation: list[Reaction] = []
    for reaction in readable_reactions(texts):
        products = products_of(reaction)
        mapped = any(species.numbers is not None for species in reaction.outputs)
        if mapped and products and products.isdisjoint(frozen):
            (validation if is_validation(min(products), 30) else training).append(reaction)
    return training, validation


def fit_scorer(
    reactions: Sequence[Reaction],
    checks: Sequence[Reaction],
    frozen: frozenset[str],
    out: Path,
    size: str,
    epochs: int,
    textbook: int,
    device: torch.device,
) -> PairScorer:
    chance = random.Random(0)
    torch.manual_seed(0)
    examples = [example for reaction in reactions for example in examples_of(reaction)]
    products = [example.product.parent for example in examples]
    for reaction in readable_reactions(textbook_reactions(products, textbook, chance)):
        if products_of(reaction).isdisjoint(frozen):
            examples += examples_of(reaction)
    spectators = [example.spectators for example in examples if example.spectators] or [()]
    held_back = [vary(e, spectators, e.product, chance) for c in checks for e in examples_of(c)]
    settings, levelling = SIZES[size]
    model = PairScorer(**settings).to(device)
    examples.sort(key=lambda example: example.product.parent)  # a neighbour is then an analogue
    counts = Counter(example.centre for example in examples)
    shares = [counts[example.centre] ** -levelling for example in examples]

    def drawn() -> list[list[Lesson]]:
        rows = chance.choices(range(len(examples)), shares, k=len(examples))
        lessons = [vary(examples[at], spectators, examples[at - 3].product, chance) for at in rows]
        found = list(_batches(lessons))
        chance.shuffle(found)
        return found

    def batches() -> Iterator[Marked]:
        return (_marked(lessons, device) for lessons in drawn())

    def after_epoch(epoch: int) -> str:
        save_model(model, out)
        with torch.inference_mode():
            marked = (_marked(lessons, device) for lessons in _batches(held_back))
            losses = [_surprise(model, each)[-1].sum().item() for each in marked]
        return f"Validation loss {sum(losses) / max(len(held_back), 1):.4f}."

    def loss_of(marked: Marked) -> Tensor:
        *early, last = _surprise(model, marked)
        # Some labels are wrong: the logarithm bounds what one reaction can pull.
        return sum((0.15 * (1 + loss / 4).log() for loss in early), (1 + last / 4).log()).mean()

    steps = len(drawn())
    fit(model, batches, loss_of, epochs=epochs, steps_an_epoch=steps, after_epoch=after_epoch,
        learning_rate=4e-3)  # fmt: skip
    return model


def _batches(lessons: Sequence[Lesson]) -> Iterator[list[Lesson]]:
    for chosen in similar_sizes([problem for problem, _ in lessons], _PAIRS_A_STEP):
        yield [lessons[index] for index in chosen]


def _marked(lessons: Sequence[Lesson], device: torch.device) -> Marked:
    """Any symmetry-equivalent atom is right."""
    batch = Batch([problem for problem, _ in lessons], device)
    wanted = np.zeros(batch.product.rows.shape, np.int64)
    for at, (_, classes) in enumerate(lessons):
        wanted[at, : len(classes)] = classes
    offered = np.where(batch.inputs.rows >= 0, batch.inputs.environments[..., -1], 1)
    offered = np.pad(offered, ((0, 0), (0, 1)))  # class 0 is "no source"
    right = batch.tensor(wanted[:, :, None] == offered[:, None, :]).float()
    own = np.where(batch.product.rows >= 0, batch.product.environments[..., -1], 1)
    twins = batch.tensor(own[:, :, None] == own[:, None, :]).float()
    wrong = torch.bmm(twins, right) == 0
    # A label that joins two elements teaches nothing.
    possible = (~wrong[..., :-1] & batch.tensor(batch.likeness > 0)).any(-1) | ~wrong[..., -1]
    return batch, wrong, possible & batch.tensor(batch.product.rows >= 0)


def _surprise(model: PairScorer, marked: Marked) -> list[Tensor]:
    """Each round's negative log-likelihood [B]."""
    batch, wrong, counted = marked
    return [
        -(scores.clamp(min=-40).masked_fill(wrong, -60).logsumexp(-1) * counted).sum(-1)
        for scores in model(batch)
    ]
