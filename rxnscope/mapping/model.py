"""Scores every pair of a product atom and an input atom.

A GIN, shared by both sides, encodes the atoms. Rounds of soft assignment follow. Each sees the
last round's neighbour consensus (product adjacency x assignment x input adjacency), the demand
for each input atom, and the states of the atoms that were matched.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from rxnscope.chem.arrays import ENVIRONMENTS
from rxnscope.mapping.batches import ATOM_FEATURES, PAIRS_A_BATCH, Batch, Problem, similar_sizes
from rxnscope.mapping.search import Scored
from rxnscope.nn.devices import batch_scale
from rxnscope.nn.layers import MLP, Dense, Gather, matmul
from rxnscope.nn.weights import Model

IMPOSSIBLE = -1e4
# Training leaves donors out more often than chemists do, so "no source" is marked down. Chosen on
# validation reactions.
_RELUCTANCE = 2.0
_KEY = 32
_LEVELS = ENVIRONMENTS + 1


class _Scorer(nn.Module):
    """Product atoms [B, P, d] and input atoms [B, R, d] to log-probabilities [B, P, R + 1]."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.query = Dense(width, _KEY + _LEVELS + 4)
        self.key = Dense(width, _KEY, bias=False)
        with torch.no_grad():  # start from "alike atoms whose neighbours agree"
            self.query.bias[_KEY:] = torch.cat(
                [0.5 * torch.arange(_LEVELS), torch.tensor([-2.0, 1.0, -0.5, 0.5])]
            )

    def forward(self, product: Tensor, inputs: Tensor, pairs: "_Pairs", *hints: Tensor) -> Tensor:
        query, by_likeness, no_source, trust = self.query(product).split([_KEY, _LEVELS, 1, 3], -1)
        scores = matmul(query * _KEY**-0.5, self.key(inputs).mT)
        scores += by_likeness.float().gather(2, pairs.likeness) + pairs.barred
        for at, hint in enumerate(hints):
            scores.addcmul_(hint, 2 * trust[..., at : at + 1].float())
        return torch.cat([scores, no_source.float()], -1).log_softmax(-1)


class _Pairs:
    """What the rounds need of a batch, on its device."""

    def __init__(self, batch: Batch) -> None:
        self.likeness = batch.tensor(batch.likeness)
        self.barred = (self.likeness == 0) * IMPOSSIBLE
        self.product_bonds = batch.tensor(batch.product.orders > 0).float()
        self.input_bonds = batch.tensor(batch.inputs.orders > 0).float()
        molecule = batch.tensor(batch.inputs.molecule)
        places = torch.arange(int(batch.inputs.molecule.max()) + 1, device=batch.device)
        self.member = (molecule[..., None] == places).float()  # [B, R, molecules]
        self.mean = (self.member / self.member.sum(1, keepdim=True).clamp(min=1)).mT
        self.product_neighbours, self.input_neighbours = (
            Gather.neighbours(side.ends, side.rows.size, batch.device)
            for side in (batch.product, batch.inputs)
        )


class _Round(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.match = MLP(2 * width + 3, 2 * width, width)
        self.spread = MLP(2 * width, width, width)
        self.use = MLP(2 * width + 4, width, width)
        self.product_norm, self.input_norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self.scorer = _Scorer(width)

    def forward(
        self, product: Tensor, inputs: Tensor, last: Tensor, pairs: _Pairs
    ) -> tuple[Tensor, Tensor, Tensor]:
        def around(gather: Gather, states: Tensor) -> Tensor:
            return gather(states.flatten(0, 1)).view_as(states)

        # Clamping keeps exp away from subnormal numbers, which are very slow on a CPU.
        assigned = last[..., :-1].clamp(min=-25).exp()
        near = matmul(pairs.product_bonds, assigned)
        consensus = matmul(near, pairs.input_bonds)
        demand = assigned.sum(1, keepdim=True)
        rivals = (demand - assigned).clamp(max=2)
        share = matmul(pairs.mean, demand.mT.clamp(max=1))
        molecule_use = matmul(pairs.member, share)
        agreement = assigned * consensus

        kind = product.dtype
        matched = matmul(assigned, inputs).to(kind)
        fit = torch.stack([agreement.sum(2), (assigned * rivals).sum(2), assigned.sum(2)], -1)
        product = product + self.match(torch.cat([product, matched, fit.to(kind)], -1))
        nearby = around(pairs.product_neighbours, product)
        product = self.product_norm(product + self.spread(torch.cat([product, nearby], -1)))

        taken = demand.mT.clamp(max=3)
        beside = matmul(pairs.input_bonds, taken)
        use = torch.cat([taken, beside, agreement.sum(1)[..., None], molecule_use], -1).to(kind)
        nearby = around(pairs.input_neighbours, inputs) + matmul(assigned.mT, product).to(kind)
        inputs = self.input_norm(inputs + self.use(torch.cat([inputs, nearby, use], -1)))
        scores = self.scorer(product, inputs, pairs, consensus, rivals, molecule_use.mT)
        return product, inputs, scores


class PairScorer(Model):
    def __init__(self, width: int = 64, layers: int = 3, rounds: int = 3) -> None:
        super().__init__(width=width, layers=layers, rounds=rounds)
        self.embed = Dense(ATOM_FEATURES, width)
        self.layers = nn.ModuleList(MLP(2 * width, width, width) for _ in range(layers))
        self.norm = nn.LayerNorm(width)
        self.first = _Scorer(width)
        self.rounds = nn.ModuleList(_Round(width) for _ in range(rounds))
        # Logistic weights that turn the search's evidence into a confidence; fitted last.
        self.calibration: Tensor
        self.register_buffer("calibration", torch.tensor([2.0, -1.0, 0.0, 0.0]))

    def forward(self, batch: Batch) -> list[Tensor]:
        """Each round's log-probabilities [B, P, R + 1]; the last column is "no source"."""
        atoms = self.embed(batch.features)
        for layer in self.layers:
            atoms = atoms + layer(torch.cat([atoms, batch.neighbours(atoms)], -1))
        atoms = self.norm(atoms)
        product, inputs = (
            Gather.pick(side.rows.ravel(), len(atoms), batch.device)(atoms).view(
                *side.rows.shape, -1
            )
            for side in (batch.product, batch.inputs)
        )
        pairs = _Pairs(batch)
        scores = [self.first(product, inputs, pairs)]
        for step in self.rounds:
            product, inputs, refined = step(product, inputs, scores[-1], pairs)
            scores.append(refined)
        return scores

    @torch.inference_mode()
    def score(self, problems: Sequence[Problem]) -> list[Scored]:
        scored: dict[int, Scored] = {}
        for chosen in similar_sizes(problems, PAIRS_A_BATCH * batch_scale(self.device)):
            batch = Batch([problems[index] for index in chosen], self.device)
            scores = self(batch)[-1].cpu().numpy()
            for at, index in enumerate(chosen):
                rows, columns = problems[index].shape
                own = scores[at, :rows, : columns + 1].copy()
                own[:, columns] = scores[at, :rows, -1] - _RELUCTANCE
                scored[index] = Scored(
                    own,
                    batch.product.orders[at, :rows, :rows].copy(),
                    batch.inputs.orders[at, :columns, :columns].copy(),
                    batch.inputs.molecule[at, :columns],
                    batch.inputs.environments[at, :columns, -2].copy(),
                    batch.product.environments[at, :rows, -2].copy(),
                )
        return [scored[index] for index in range(len(problems))]
