"""SynCat.

    each molecule -> GINE -> sum -> vector [d]
    each side     -> rows: its n vectors and their n(n-1)/2 pairwise sums
    weights       =  softmax(Q K^T / sqrt(d)), the other side's rows as queries, averaged over them
    reaction      =  weighted reactant rows - weighted product rows -> head -> classes

With `centre`, atoms also carry what the atom map says of them, a molecule's vector has a term for
its changed atoms, the layers are residual, and the head has a hidden layer.

Each level of the class tree has its own attention and head, and gives the probability of a child
given its parent. So the levels agree, and every attention shown took part in the prediction.
"""

from collections.abc import Collection, Sequence
from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from rxnscope.classification import batches
from rxnscope.classification.batches import Batch
from rxnscope.classification.tree import is_other
from rxnscope.nn.layers import GINE, MLP, Dense, Gather, matmul
from rxnscope.nn.weights import Model

_NEVER = -1e4


class Attention(NamedTuple):
    """Of one side at one level."""

    weights: Tensor  # [B, rows]
    members: Tensor  # [rows, molecules]: which molecules each row sums

    @property
    def bars(self) -> Tensor:
        """[B, molecules]: a molecule's own weight, and half of each of its pairs'."""
        return matmul(self.weights, self.members / self.members.sum(1, keepdim=True))


class Output(NamedTuple):
    log_probabilities: list[Tensor]  # for each level, [B, its classes]
    attention: list[tuple[Attention, Attention]]  # for each level, of inputs and of outputs


@cache
def _members(molecules: int) -> np.ndarray:
    singles = np.eye(molecules, dtype=np.float32)
    return np.array([*singles, *(a + b for a, b in combinations(singles, 2))])


class _Level(nn.Module):
    def __init__(self, width: int, classes: int, fusion: str, centre: bool) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.query, self.key = (Dense(width, 32 if centre else width) for _ in range(2))
        fused = 2 * width if fusion == "concatenation" else width
        self.head = (
            nn.Sequential(nn.LayerNorm(fused), MLP(fused, 2 * width, classes))
            if centre
            else Dense(fused, classes)
        )

    def attend(self, rows: Sequence[Tensor], real: Sequence[Tensor]) -> list[Tensor]:
        normed = [self.norm(side) for side in rows]
        weights = []
        for own, other in ((0, 1), (1, 0)):
            queries, keys = self.query(normed[other]), self.key(normed[own])
            scores = matmul(queries, keys.mT) * keys.shape[-1] ** -0.5
            shares = scores.masked_fill(~real[own][:, None], _NEVER).softmax(-1)
            asking = real[other][..., None]
            weights.append((shares * asking).sum(1) / asking.sum(1))
        return weights


class SynCat(Model):
    def __init__(
        self,
        classes: list[list[str]],
        names: dict[str, str] | None = None,
        width: int = 384,
        layers: int = 3,
        centre: bool = False,
        rows: str = "combined",
        fusion: str = "difference",
        without: Sequence[str] = (),
        report: str = "",
        seen: int = 0,
    ) -> None:
        """`classes` gives each class's path from the top level down, such as [3, 3.1, 3.1.1].

        `without` may hold "attention", "atom-type" and "bond-features".
        """
        super().__init__(classes=classes, names=names, width=width, layers=layers, centre=centre,
                         rows=rows, fusion=fusion, without=without, report=report,
                         seen=seen)  # fmt: skip
        self.centre, self.rows, self.fusion, self.without = centre, rows, fusion, without
        self.codes = [sorted(set(level)) for level in zip(*classes, strict=True)]
        paths = sorted(classes, key=lambda path: path[-1])
        # [classes, levels]: where each class's ancestors are among their levels' codes
        self.lineage = np.stack(
            [np.searchsorted(codes, [p[at] for p in paths]) for at, codes in enumerate(self.codes)],
            1,
        )
        if seen:
            self.register_buffer("seen", torch.zeros(2, seen, dtype=torch.int32))
        self.atom_in = Dense(batches.ATOM_FEATURES, width, relu=not centre)
        self.bond_in = Dense(batches.BOND_FEATURES, width)
        self.layers = nn.ModuleList(GINE(width) for _ in range(layers))
        self.dropout = nn.Dropout(0.1)
        if centre:
            self.marks_in = Dense(batches.MARKS, width, bias=False)
            self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(layers))
            self.centre_out, self.whole_out = MLP(width, 2 * width, width), MLP(width, width, width)
        self.levels = nn.ModuleList(_Level(width, len(c), fusion, centre) for c in self.codes)
        self.temperature: Tensor
        self.register_buffer("temperature", torch.ones(()))
        for level, codes in enumerate(self.codes):
            above = {path[level]: path[level - 1] if level else "" for path in classes}
            parents = self.codes[level - 1] if level else [""]
            family = [[above[code] == parent for code in codes] for parent in parents]
            self.register_buffer(f"family{level}", torch.tensor(family), persistent=False)

    def remember(self, pairs: Collection[tuple[int, int]]) -> None:
        """Centres, each with the place of a class that had it; see `familiarity`."""
        self.settings["seen"] = len(pairs)
        seen = torch.tensor(sorted(pairs), dtype=torch.int32, device=self.device)
        self.register_buffer("seen", seen.T.contiguous())

    def name_of(self, code: str) -> str:
        return "none of these" if is_other(code) else (self.settings["names"] or {}).get(code, code)

    def atom_states(self, batch: Batch) -> Tensor:
        features = torch.as_tensor(batch.atoms, device=self.device)
        bonds = torch.as_tensor(batches.BOND_KINDS, device=self.device)
        if "atom-type" in self.without:
            features = features.clone()
            features[:, : batches.ELEMENTS] = 0
        atoms = self.atom_in(features)
        bonds = self.bond_in(bonds * ("bond-features" not in self.without))
        if self.centre:
            atoms = atoms + self.marks_in(torch.as_tensor(batch.marks, device=self.device))
        for at, layer in enumerate(self.layers):
            update = layer(atoms, bonds, batch.edges)
            if self.centre:
                atoms = self.norms[at](atoms + update)
            else:
                atoms = self.dropout(update.relu() if at < len(self.layers) - 1 else update)
        return atoms

    def molecules(self, batch: Batch, atoms: Tensor) -> Tensor:
        def total(chosen: np.ndarray) -> Tensor:
            return Gather(batch.owner[chosen], chosen, (batch.size, len(atoms)), self.device)(atoms)

        whole = total(np.arange(len(atoms)))
        if not self.centre:
            return whole
        sizes = torch.as_tensor(np.bincount(batch.owner), device=self.device)
        changed = total(np.flatnonzero(batch.marks[:, batches.AT_CENTRE]))
        return self.dropout(
            self.whole_out(whole / sizes[:, None] ** 0.5) + self.centre_out(changed)
        )

    def forward(self, batch: Batch, atoms: Tensor | None = None) -> Output:
        vectors = self.molecules(batch, self.atom_states(batch) if atoms is None else atoms).float()
        rows, real, members = [], [], []
        for places in batch.places:
            side = Gather.pick(places.ravel(), batch.size, self.device)(vectors)
            summing, usable = self._rows(places)
            rows.append(matmul(summing, side.view(*places.shape, -1)))
            real.append(usable)
            members.append(summing)

        output, above = Output([], []), rows[0].new_zeros(len(rows[0]), 1)
        for at, level in enumerate(self.levels):
            assert isinstance(level, _Level)
            plain = "attention" in self.without
            weights = [usable.float() for usable in real] if plain else level.attend(rows, real)
            before, after = ((w[..., None] * r).sum(1) for w, r in zip(weights, rows, strict=True))
            if self.fusion == "concatenation":
                fused = torch.cat([before, after], dim=1)
            else:
                fused = before + after if self.fusion == "sum" else before - after
            logits = level.head(fused).float() / self.temperature
            above = _given_parents(logits, self.get_buffer(f"family{at}"), above)
            output.log_probabilities.append(above)
            output.attention.append(tuple(map(Attention, weights, members)))  # type: ignore[arg-type]
        return output

    def _rows(self, places: np.ndarray) -> tuple[Tensor, Tensor]:
        """Which molecules each row sums, and which rows each reaction [B, rows] has."""
        molecules = places.shape[1]
        summing = _members(molecules)
        if self.rows == "individual" or "attention" in self.without:
            summing = summing[:molecules]
        usable = (places < 0) @ summing.T == 0
        if self.rows == "pair":  # a lone molecule has no pair, and stands for itself
            usable[:, :molecules] &= (places >= 0).sum(1, keepdims=True) == 1
        return torch.as_tensor(summing, device=self.device), torch.as_tensor(usable).to(self.device)


def _given_parents(logits: Tensor, family: Tensor, above: Tensor) -> Tensor:
    """log P(child) = log P(parent) + log softmax over that parent's children."""
    if len(family) == 1:
        return logits.log_softmax(1)
    family = family.float()
    shifted = (logits - logits.max(1, keepdim=True).values.detach()).clamp(min=-60)
    return shifted + matmul(above - matmul(shifted.exp(), family.T).log(), family)
