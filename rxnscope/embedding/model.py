"""The RxnCLF encoder.

    atoms [N, 106], bonds [E, 28] -> GINE layers -> atom states [N, width]
    mean over all atoms -> h [B, 512] -> projection z [B, 128]      the paper's embedding
    sum over changed atoms -> centre [B, 48]                        which transformation
    sum over product atoms -> context [B, 128]                      which molecule

The "paper" recipe has h and z alone. The "focus" recipe adds the two unit-length parts, and its
embedding is the two side by side.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from rxnscope.chem import crg
from rxnscope.chem.features import ATOM_FEATURES, BOND_FEATURES, GraphBatch, batch_of
from rxnscope.embedding.focus import CENTRE_SIZE, CONTEXT_SIZE
from rxnscope.nn.devices import batch_scale
from rxnscope.nn.layers import GINE, MLP, Dense, Edges, Gather
from rxnscope.nn.weights import Model

PAPER_SIZE = 512
_ATOMS_A_BATCH = 3000


class Encoder(Model):
    def __init__(self, recipe: str = "focus", width: int = 128, layers: int = 3) -> None:
        super().__init__(recipe=recipe, width=width, layers=layers)
        self.recipe = recipe
        self.atom_in = Dense(ATOM_FEATURES, width)
        self.bond_in = nn.ModuleList(Dense(BOND_FEATURES, width) for _ in range(layers))
        self.layers = nn.ModuleList(GINE(width) for _ in range(layers))
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(layers))
        self.readout = Dense(width, PAPER_SIZE)
        self.projection = Dense(PAPER_SIZE, 128)
        if recipe == "focus":
            self.centre_atoms = Dense(width, 2 * width, relu=True)
            self.centre_out = MLP(2 * width, 2 * width, CENTRE_SIZE)
            self.context_atoms = Dense(width, 4 * width, relu=True)
            self.context_out = Dense(4 * width, CONTEXT_SIZE)

    def atom_states(self, batch: GraphBatch) -> Tensor:
        device = self.device
        edges = Edges(batch.ends, batch.kinds, len(batch.atoms), len(batch.kind_features), device)
        kinds = torch.as_tensor(batch.kind_features, device=device)
        atoms = self.atom_in(torch.as_tensor(batch.atoms, device=device))
        for bond_in, layer, norm in zip(self.bond_in, self.layers, self.norms, strict=True):
            atoms = norm(atoms + layer(atoms, bond_in(kinds), edges))
        return atoms

    def pooled(self, batch: GraphBatch) -> Tensor:
        """The paper's h."""
        counts = np.bincount(batch.graph, minlength=batch.size).clip(1)
        everything = np.arange(len(batch.graph))
        total = Gather(batch.graph, everything, (batch.size, len(everything)), self.device)
        sums = total(self.atom_states(batch))
        return self.readout(sums / torch.as_tensor(counts[:, None], device=self.device))

    def parts(self, batch: GraphBatch) -> tuple[Tensor, Tensor]:
        """Centre and context, each of unit length."""
        atoms = self.atom_states(batch)

        def part(flag: int, widen: nn.Module, out: nn.Module) -> Tensor:
            chosen = np.flatnonzero(batch.flags & flag)
            each = np.arange(len(chosen))
            total = Gather(batch.graph[chosen], each, (batch.size, len(each)), self.device)
            counts = total(widen(Gather.pick(chosen, len(atoms), self.device)(atoms)))
            # As in Tanimoto, a feature's tenth occurrence says less than its first.
            return functional.normalize(out(counts.float().log1p()).float())

        return (
            part(crg.CENTRE, self.centre_atoms, self.centre_out),
            part(crg.IN_PRODUCT, self.context_atoms, self.context_out),
        )

    def forward(self, batch: GraphBatch) -> Tensor:
        if self.recipe == "paper":
            return functional.normalize(self.pooled(batch))
        return torch.cat(self.parts(batch), dim=1)

    @torch.inference_mode()
    def embed(self, graphs: Sequence[crg.CRG]) -> np.ndarray:
        """[graphs, size]; see `focus.weighted` for the vectors that users get."""
        size = PAPER_SIZE if self.recipe == "paper" else CENTRE_SIZE + CONTEXT_SIZE
        vectors = np.empty((len(graphs), size), np.float32)
        limit = _ATOMS_A_BATCH * batch_scale(self.device)
        start = atoms = 0
        for end, graph in enumerate(graphs, 1):
            atoms += len(graph.flags)
            if atoms >= limit or end == len(graphs):
                vectors[start:end] = self(batch_of(graphs[start:end])).cpu().numpy()
                start, atoms = end, 0
        return vectors
