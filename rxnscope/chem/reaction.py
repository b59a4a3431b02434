"""A reaction as it was given: what went in and what came out, before any atom is mapped."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rxnscope.chem.molecule import Molecule


class Species(NamedTuple):
    """One connected molecule or ion at its place in a reaction."""

    molecule: Molecule
    group: int  # the fragments of one salt or complex share it
    over_arrow: bool = False
    numbers: np.ndarray | None = None  # supplied map numbers, one an atom, 0 for none
    stereo_groups: tuple[tuple[str, int], ...] = ()  # CXSMILES label such as "&1", and atom row


@dataclass(frozen=True)
class Reaction:
    """Both sides in an order that ignores how they were written. Reagents are among `inputs`."""

    inputs: tuple[Species, ...]
    outputs: tuple[Species, ...]
    repairs: tuple[str, ...] = ()  # what was changed to read the text
    note: str = ""  # words over the arrow or after the reaction

    @property
    def smiles(self) -> str:
        """Canonical and unmapped, with the reagents among the reactants."""
        return f"{dotted(self.inputs)}>>{dotted(self.outputs)}"


def dotted(side: Iterable[Species]) -> str:
    return ".".join(sorted(species.molecule.smiles for species in side))


def substances(side: Iterable[Species]) -> list[list[Species]]:
    """The side with the fragments of each grouped salt together."""
    groups = defaultdict(list)
    for species in side:
        groups[species.group].append(species)
    return sorted(groups.values(), key=dotted)
