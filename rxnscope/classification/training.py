"""Trains SynCat, as published or as shipped."""

import random
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from rxnscope.classification.batches import Batch, Member, Sides, by_size
from rxnscope.classification.familiarity import signature
from rxnscope.classification.model import SynCat
from rxnscope.nn.fitting import fit
from rxnscope.nn.weights import save_model

BATCH = 128


class Example(NamedTuple):
    sides: Sides
    label: str
    bare_label: str | None = None  # the class once the reagents are gone; None if they must stay
    without_donors: Sides | None = None
    solvents: frozenset[str] = frozenset()  # among the inputs, as SMILES


def train_classifier(
    model: SynCat,
    examples: Sequence[Example],
    checks: Sequence[Example],
    epochs: int,
    learning_rate: float | None = None,
    quiet: bool = False,
    checkpoint: Path | None = None,
) -> None:
    """Leaves the model with its last weights, calibrated on `checks`."""
    chance = random.Random(0)
    number = {code: at for at, code in enumerate(model.codes[-1])}
    bystanders = [
        member
        for example in examples[:: max(len(examples) // 5000, 1)]
        for member in example.sides.inputs
        if member.molecule.smiles in example.solvents
    ]
    size = min(BATCH, max(len(examples) // 8, 8))

    def batches() -> Iterator[tuple[list[Example], Batch]]:
        varied = [_varied(e, bystanders, chance) if model.centre else e for e in examples]
        chance.shuffle(varied)
        # Sorting a few batches' worth by their number of molecules saves most of the padding.
        span, found = 4 * size, []
        for start in range(0, len(varied), span):
            part = sorted(varied[start : start + span], key=lambda e: len(e.sides.inputs))
            found += [part[at : at + size] for at in range(0, len(part), size)]
        chance.shuffle(found)
        return ((each, Batch([example.sides for example in each], model.device)) for each in found)

    def loss_of(built: tuple[list[Example], Batch]) -> Tensor:
        chosen, output = built[0], model(built[1])
        wanted = torch.tensor([number[example.label] for example in chosen], device=model.device)
        loss = functional.nll_loss(output.log_probabilities[-1], wanted)
        if model.centre and "attention" not in model.without:
            loss = loss + _role_loss([inputs.bars for inputs, _ in output.attention], chosen)
        return loss

    def after_epoch(epoch: int) -> str:
        if checkpoint:
            save_model(model, checkpoint)
        if quiet or not checks or (epoch % max(epochs // 8, 1) and epoch < epochs):
            return ""
        found = predictions(model, [example.sides for example in checks])
        right = [code == example.label for code, example in zip(found, checks, strict=True)]
        return f"Validation accuracy {np.mean(right):.4f}."

    published = [torch.optim.Adam(model.parameters(), 1e-3, weight_decay=1e-4, fused=True)]
    fit(
        model,
        batches,
        loss_of,
        epochs=epochs,
        steps_an_epoch=-(-len(examples) // size),
        after_epoch=after_epoch,
        learning_rate=learning_rate or 2e-3,
        optimisers=None if model.centre else list(published),
        quiet=quiet,
    )
    calibrate(model, checks)
    if model.centre:
        model.remember(centres_of(examples, number))


def centres_of(examples: Sequence[Example], number: Mapping[str, int]) -> set[tuple[int, int]]:
    return {
        (signature(sides), number[label])
        for example in examples
        for sides in filter(None, (example.sides, example.without_donors))
        for label in filter(None, (example.label, example.bare_label))
    }


def _varied(example: Example, bystanders: Sequence[Member], chance: random.Random) -> Example:
    """As a chemist might paste it: no reagents, no small donors, or in another solvent."""
    sides, label, draw = example.sides, example.label, chance.random()
    if example.without_donors and chance.random() < 0.08:
        sides = example.without_donors
    inputs = list(sides.inputs)
    if example.bare_label and draw < 0.25:
        inputs = [member for member in inputs if member.marks is not None]
        label = example.bare_label
    elif draw > 0.7:
        inputs = [member for member in inputs if member.molecule.smiles not in example.solvents]
    solvents = example.solvents
    if bystanders and chance.random() < 0.3:
        added = chance.choice(bystanders)
        if all(member.molecule.key != added.molecule.key for member in inputs):
            inputs.append(added)
            solvents |= {added.molecule.smiles}
    return Example(Sides(tuple(inputs), sides.outputs), label, solvents=solvents)


def _role_loss(levels: Sequence[Tensor], chosen: Sequence[Example]) -> Tensor:
    """Solvents should get less attention than any molecule that gives atoms.

    Left alone, attention is free to rest on a solvent whose vector is near zero, and says nothing.
    """
    roles = np.zeros((2, *levels[0].shape), np.float32)
    for at, example in enumerate(chosen):
        for place, (molecule, marks) in enumerate(example.sides.inputs):
            roles[:, at, place] = marks is not None, molecule.smiles in example.solvents
    gives, solvent = torch.as_tensor(roles, device=levels[0].device)
    pairs = gives[:, :, None] * solvent[:, None, :]
    bars = torch.stack(list(levels))
    shortfall = (0.05 + bars[..., None, :] - bars[..., :, None]).relu()
    return (shortfall * pairs).sum() / len(chosen)


@torch.inference_mode()
def log_probabilities(model: SynCat, reactions: Sequence[Sides]) -> np.ndarray:
    """[reactions, classes] at the finest level."""
    found = np.empty((len(reactions), len(model.codes[-1])), np.float32)
    for chosen in by_size(reactions):
        output = model(Batch([reactions[index] for index in chosen], model.device))
        found[chosen] = output.log_probabilities[-1].cpu().numpy()
    return found


def predictions(model: SynCat, reactions: Sequence[Sides]) -> list[str]:
    return [model.codes[-1][at] for at in log_probabilities(model, reactions).argmax(1)]


def report(classes: int, reactions: int, wanted: Sequence[str], given: Sequence[str]) -> str:
    from sklearn.metrics import accuracy_score, matthews_corrcoef

    learnt = f"{classes} classes from {reactions:,} reactions."
    if not wanted:
        return learnt
    return (
        f"{learnt} On {len(wanted):,} held-out reactions: accuracy "
        f"{accuracy_score(wanted, given):.3f}, MCC {matthews_corrcoef(wanted, given):.3f}."
    )


def calibrate(model: SynCat, checks: Sequence[Example]) -> None:
    """Temperature scaling: the one temperature that makes held-out labels likeliest."""
    number = {code: at for at, code in enumerate(model.codes[-1])}
    known = [example for example in checks if example.label in number][:4000]
    if not known:
        return
    sides, wanted = [e.sides for e in known], [number[e.label] for e in known]
    best = -np.inf, 1.0
    # Never sharper than trained: a few easy checks would drive the temperature to zero.
    for temperature in (1.0, 1.15, 1.3, 1.5, 1.8, 2.2, 2.8, 3.5):
        model.temperature.fill_(temperature)
        likelihood = log_probabilities(model, sides)[np.arange(len(known)), wanted].mean()
        if likelihood < best[0]:
            break
        best = likelihood, temperature
    model.temperature.fill_(best[1])
