"""Whether a class has been seen with a reaction's centre.

A softmax is as sure of a near relative as of the real thing. So a model remembers the centres of
its training reactions, and does not claim to be sure of a name for a centre that is new to it.
"""

from collections.abc import Sequence

import numpy as np

from rxnscope.chem import arrays
from rxnscope.classification.batches import AT_CENTRE, LEAVES, MARKS, Sides
from rxnscope.classification.model import SynCat
from rxnscope.classification.tree import is_other

CAP = 0.85
WARNING = "No reaction that taught the model this name had quite this centre, so check the name."
_DESCRIBED = [arrays.ELEMENT, arrays.AROMATIC, arrays.HYBRID, arrays.DEGREE]
_PRIME = 2**31 - 1
_WEIGHTS = np.array([pow(48271, at + 7, _PRIME) for at in range(MARKS + len(_DESCRIBED))])


def signature(sides: Sides) -> int:
    """A hash of the reactants' changed and leaving atoms, whatever their order."""
    total = 0
    for molecule, marks in sides.inputs:
        if marks is not None:
            chosen = np.flatnonzero(marks[:, AT_CENTRE] | marks[:, LEAVES])
            atoms = np.hstack([marks[chosen], molecule.graph.atoms[chosen][:, _DESCRIBED]])
            total += int(((atoms @ _WEIGHTS % _PRIME) ** 2 % _PRIME).sum())
    return total % _PRIME


def _under(model: SynCat, path: Sequence[str]) -> np.ndarray:
    depth = len(path) - 1
    return model.lineage[:, depth] == model.codes[depth].index(path[-1])


def is_familiar(model: SynCat, sides: Sides, path: Sequence[str]) -> bool:
    if not path or not model.settings["seen"]:
        return True
    key, seen = signature(sides), model.get_buffer("seen").cpu().numpy()
    start, end = seen[0].searchsorted(np.array([key, key + 1], seen.dtype))
    return bool(_under(model, path)[seen[1, start:end]].any())


def capped(model: SynCat, probabilities: list[np.ndarray], path: Sequence[str]) -> list[np.ndarray]:
    """Moves the name's share above CAP to "none of these"."""
    under = _under(model, path)
    sure, lineage = probabilities[-1][under].sum(), model.lineage
    others = [at for at, code in enumerate(model.codes[-1]) if is_other(code)]
    if sure <= CAP or not others:
        return probabilities
    finest = probabilities[-1] * np.where(under, CAP / sure, 1)
    finest[others[0]] += sure - CAP
    return [np.bincount(level, finest) for level in lineage.T]
