"""Contrastive training of the encoder."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from rxnscope.chem import crg
from rxnscope.chem.features import GraphBatch, batch_of
from rxnscope.chem.similarity import UNARY_BITS
from rxnscope.embedding.examples import Example, class_numbers, draw_batches
from rxnscope.embedding.model import Encoder
from rxnscope.embedding.views import view
from rxnscope.nn.fitting import fit
from rxnscope.nn.layers import matmul
from rxnscope.nn.weights import save_model

BATCH = 256
_TEMPERATURE = 0.1
_VIEWED = 32  # reactions of a "focus" batch that also get the paper's two views
# How much each level of agreement adds to the centre similarity that is aimed for.
_LEVELS = [crg.OUTCOME, crg.SAME_CENTRE, crg.WITH_LEAVING_GROUPS, crg.SURROUNDINGS]
_BY_KEYS, _WITHIN_A_CLASS = (0.55, 0.22, 0.15, 0.08), (0.04, 0.03, 0.02, 0.03)


class _Targets(NamedTuple):
    graphs: GraphBatch
    centres: np.ndarray  # [graphs, graphs]: the similarities that are aimed for
    bits: np.ndarray  # of the products' fingerprints
    rows: np.ndarray  # [graphs], in `bits`


def train_encoder(
    examples: Sequence[Example], out: Path, recipe: str, epochs: int, device: torch.device
) -> Encoder:
    """Saves to `out` after every epoch."""
    torch.manual_seed(0)
    chance = np.random.default_rng(0)
    model = (Encoder("paper", 256, 5) if recipe == "paper" else Encoder()).to(device)
    classes = class_numbers(examples)
    steps = math.ceil(len(examples) / BATCH)

    def views_of(chosen: np.ndarray) -> GraphBatch:
        return view(batch_of([examples[index].graph for index in chosen] * 2), chance)

    def batches() -> Iterator[tuple[GraphBatch, _Targets | None]]:
        if recipe == "paper":
            for chosen in np.array_split(chance.permutation(len(examples)), steps):
                yield views_of(chosen), None
            return
        for chosen in draw_batches(examples, BATCH, steps, chance):
            targets = _targets([examples[index] for index in chosen], classes[chosen], chance)
            yield views_of(chance.permutation(chosen)[:_VIEWED]), targets

    def loss_of(batch: tuple[GraphBatch, _Targets | None]) -> Tensor:
        contrast, targets = _nt_xent(model, batch[0]), batch[1]
        return _focus_loss(model, targets) + 0.05 * contrast if targets else contrast

    def after_epoch(epoch: int) -> str:
        save_model(model, out)
        return "Saved."

    fit(model, batches, loss_of, epochs=epochs, steps_an_epoch=steps, after_epoch=after_epoch)
    return model


def _nt_xent(model: Encoder, views: GraphBatch) -> Tensor:
    """The paper's equation 1: each of 2N views must pick out the other view of its reaction."""
    z = functional.normalize(model.projection(model.pooled(views)).float())
    logits = (matmul(z, z.T) / _TEMPERATURE).fill_diagonal_(-1e4)
    partner = torch.arange(len(z), device=z.device).roll(len(z) // 2)
    return functional.cross_entropy(logits, partner)


def _targets(
    batch: Sequence[Example], classes: np.ndarray, chance: np.random.Generator
) -> _Targets:
    # A reaction without its small donors is a further row, with the whole reaction's targets.
    partial = {
        at: example.without_donor
        for at, example in enumerate(batch)
        if example.without_donor and chance.random() < 0.5
    }
    rows = np.array([*range(len(batch)), *partial])
    graphs = batch_of([*(e.graph for e in batch), *partial.values()])

    keys = np.array([example.keys[_LEVELS] for example in batch])[rows]
    agree = keys[:, None] == keys[None]
    classes = classes[rows]
    wanted = agree @ np.array(_BY_KEYS, np.float32)
    both_named = (classes[:, None] >= 0) & (classes >= 0)
    same_class = agree @ np.array(_WITHIN_A_CLASS, np.float32) + 1 - sum(_WITHIN_A_CLASS)
    by_class = np.where(classes[:, None] == classes, same_class, 0.6 * wanted)
    wanted = np.where(both_named, by_class, wanted).astype(np.float32)

    bits = np.zeros((BATCH, UNARY_BITS), np.float32)
    for at, example in enumerate(batch):
        bits[at, example.bits] = 1
    return _Targets(graphs, wanted, bits, rows)


def _focus_loss(model: Encoder, targets: _Targets) -> Tensor:
    graphs, wanted, bits, rows = targets
    centre, context = model.parts(graphs)
    held = torch.as_tensor(bits, device=model.device)
    shared = (held @ held.T).float()
    shared = shared[rows][:, rows]
    tanimoto = shared / (shared.diag()[:, None] + shared.diag() - shared)
    return _follow(centre, torch.as_tensor(wanted, device=model.device), 0.12) + 3 * _follow(
        context, tanimoto, 0.08
    )


def _follow(vectors: Tensor, wanted: Tensor, temperature: float) -> Tensor:
    """Cosines should rank a row's neighbours as `wanted` does, and have about its values."""
    cosines = matmul(vectors, vectors.T)
    itself = torch.eye(len(vectors), device=vectors.device) * 30
    got, aim = ((each / temperature - itself).log_softmax(1) for each in (cosines, wanted))
    ranking = (aim.exp() * (aim - got)).sum(1).mean()
    return ranking + 2 * ((cosines - wanted).square() * (1 + 10 * wanted)).mean()
