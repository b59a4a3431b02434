"""RxnCLF's yield model: the encoder, fine-tuned end to end, with reagent embeddings in the head.

A plate repeats a few graphs, so each step embeds each distinct one once.
"""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from rxnscope.chem import arrays
from rxnscope.chem.crg import CRG, unchanged
from rxnscope.chem.features import batch_of
from rxnscope.chem.mapped import MappedReaction
from rxnscope.chem.molecule import is_smiles, read_molecule
from rxnscope.embedding.model import PAPER_SIZE, Encoder
from rxnscope.nn.weights import Model
from rxnscope.pipeline import Pipeline
from rxnscope.yields.factors import NUMBER, SUBSTRATE, Described, Factor

_WIDTH, _BATCH, _CHECK_EVERY, _PATIENCE = 128, 256, 25, 20
Reactions = Mapping[str, str]  # from a well's `substrates_of` to its mapped reaction


def substrates_of(factors: Sequence[Factor], codes: np.ndarray) -> list[str]:
    drawn = [(at, f.levels) for at, f in enumerate(factors) if f.kind == SUBSTRATE]
    return [
        ".".join(levels[row[at]].smiles or levels[row[at]].name for at, levels in drawn)
        for row in codes.tolist()
    ]


@dataclass
class Wells:
    graphs: list[CRG]
    graph: np.ndarray  # for each well
    categories: Tensor  # [wells, factors]: rows of the embedding
    numbers: Tensor  # [wells, factors]

    @classmethod
    def of(
        cls, factors: Sequence[Factor], levels: Sequence[Described], codes: np.ndarray,
        reactions: Reactions, sizes: Sequence[int],
    ) -> "Wells":  # fmt: skip
        keys, graph = np.unique(
            np.array(substrates_of(factors, codes), object), return_inverse=True
        )
        mapped = Pipeline.shipped("cpu", True).map([reactions.get(key, "") for key in keys])
        graphs = [
            each.graph if isinstance(each, MappedReaction) else _unchanged(key)
            for key, each in zip(keys.tolist(), mapped, strict=True)
        ]
        # A drawn substrate is known by its graph alone. Row 0 stands for any unseen level.
        by_graph = [
            f.kind == SUBSTRATE and all(e.smiles for e in f.levels[:n])
            for f, n in zip(factors, sizes, strict=True)
        ]
        rows = np.where(
            (codes < sizes) & ~np.array(by_graph), codes + 1 + np.cumsum(sizes) - sizes, 0
        )
        numbers = [
            e.features[codes[:, at], 0] * (factors[at].kind == NUMBER)
            for at, e in enumerate(levels)
        ]
        return cls(graphs, graph, torch.from_numpy(rows), torch.from_numpy(np.stack(numbers, 1)))


def _unchanged(smiles: str) -> CRG:
    """With no product there is no change to show, only the substrates."""
    parts = [part for part in smiles.split(".") if is_smiles(part)] or ["C"]
    return unchanged(arrays.join([read_molecule(part).graph for part in parts]))


class YieldEncoder(Model):
    def __init__(self, encoder: dict, sizes: list[int]) -> None:
        super().__init__(encoder=encoder, sizes=sizes)
        self.encoder = Encoder(**encoder)
        self.graph_in = nn.Sequential(nn.LayerNorm(PAPER_SIZE), nn.Linear(PAPER_SIZE, _WIDTH))
        self.reagents = nn.Embedding(sum(sizes) + 1, _WIDTH, padding_idx=0)
        self.numbers = nn.Linear(len(sizes), _WIDTH, bias=False)
        hidden = [layer for _ in range(2) for layer in (nn.SiLU(), nn.Linear(_WIDTH, _WIDTH))]
        self.head = nn.Sequential(*hidden, nn.SiLU(), nn.Linear(_WIDTH, 1))
        self.reagents.weight.data *= 0.3

    def forward(self, wells: Wells, chosen: np.ndarray) -> Tensor:
        distinct, place = np.unique(wells.graph[chosen], return_inverse=True)
        graphs = self.graph_in(self.encoder.pooled(batch_of([wells.graphs[at] for at in distinct])))
        states = functional.embedding(torch.from_numpy(place), graphs)
        states = (
            states
            + self.reagents(wells.categories[chosen]).sum(1)
            + self.numbers(wells.numbers[chosen])
        )
        return self.head(states)[:, 0].sigmoid() * 1.1 - 0.05

    @torch.no_grad()
    def predict(self, wells: Wells, chosen: np.ndarray) -> np.ndarray:
        return torch.cat(
            [self(wells, chosen[at : at + 2000]) for at in range(0, len(chosen), 2000)]
        ).numpy()


def fine_tuned(
    wells: Wells, y: np.ndarray, train: np.ndarray, stop: np.ndarray, sizes: list[int],
    pretrained: bool, seed: int = 0,
) -> YieldEncoder:  # fmt: skip
    """By mean squared error, keeping the weights that did best on the `stop` wells."""
    shipped, chance = Pipeline.shipped("cpu").encoder, np.random.default_rng(seed)
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        model = YieldEncoder(shipped.settings, sizes)
    if pretrained:
        model.encoder.load_state_dict(shipped.state_dict())
    unseen = np.setdiff1d(np.arange(sum(sizes) + 1), wells.categories[train].numpy())
    model.reagents.weight.data[unseen] = 0
    head = [value for name, value in model.named_parameters() if not name.startswith("encoder")]
    groups = [{"params": model.encoder.parameters(), "lr": 3e-4}, {"params": head, "lr": 8e-3}]
    optimiser = torch.optim.AdamW(groups, weight_decay=0.05, fused=True)
    steps = min(300 + len(train) * 3 // 4, 3000)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda n: min((n + 1) / 50, 1, 2 * (1 - n / steps))
    )
    targets, best = torch.from_numpy(y).float(), (np.inf, 0, model.state_dict())
    for step in range(1, steps + 1):
        chosen = chance.choice(train, min(_BATCH, len(train)), replace=False)
        optimiser.zero_grad()
        functional.mse_loss(model(wells, chosen), targets[chosen]).backward()
        optimiser.step()
        schedule.step()
        if step % _CHECK_EVERY == 0:
            error = np.mean((model.predict(wells, stop) - y[stop]) ** 2)
            if error < best[0]:
                best = error, step, copy.deepcopy(model.state_dict())
            elif step - best[1] >= max(_PATIENCE * _CHECK_EVERY, steps // 2):
                break
    model.load_state_dict(best[2])
    return model
