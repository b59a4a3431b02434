"""Why this embedding: the paper's perturbation study, for one reaction."""

from typing import NamedTuple

import numpy as np
import torch

from rxnscope.chem import crg
from rxnscope.chem.features import GraphBatch, batch_of
from rxnscope.embedding.focus import weighted
from rxnscope.embedding.model import Encoder
from rxnscope.embedding.views import view

_DRAWS = 8
_MOST_TRIALS = 100  # in a larger graph, atoms are removed in runs


class Perturbation(NamedTuple):
    """Mean cosines between the embeddings of three graphs."""

    full_and_no_centre: float
    full_and_no_side_chains: float
    no_centre_and_no_side_chains: float
    atoms: np.ndarray  # the similarity lost without each atom; the most is 1


@torch.inference_mode()
def perturbation(encoder: Encoder, graph: crg.CRG, focus: float) -> Perturbation:
    def embed(batch: GraphBatch) -> np.ndarray:
        return weighted(encoder(batch).cpu().numpy(), focus)

    copies, chance = batch_of([graph] * _DRAWS), np.random.default_rng(0)
    centre, full = copies.flags & crg.CENTRE > 0, embed(batch_of([graph]))[0]
    no_centre, no_sides = (embed(view(copies, chance, allowed)) for allowed in (centre, ~centre))

    size = len(graph.flags)
    trial_of = np.arange(size) * min(size, _MOST_TRIALS) // size
    moves = []
    for start in range(0, trial_of[-1] + 1, _DRAWS):
        keep = (trial_of != start + np.arange(_DRAWS)[:, None]).ravel()
        moves.append(1 - embed(copies.keeping(keep)) @ full)
    atoms = np.concatenate(moves)[trial_of]
    cosines = no_centre @ full, no_sides @ full, (no_centre * no_sides).sum(1)
    first, second, third = (float(each.mean()) for each in cosines)
    return Perturbation(first, second, third, atoms / max(atoms.max(), 1e-9))
