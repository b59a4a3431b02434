"""The mapper's training examples, and the ways they are varied."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rxnscope.chem.arrays import ENVIRONMENTS
from rxnscope.chem.decoration import decorate, substituents
from rxnscope.chem.molecule import Molecule
from rxnscope.chem.reaction import Reaction
from rxnscope.chem.tables import read_table
from rxnscope.mapping.batches import Problem

_MOST_ATOMS = 130
SMALL_DONOR = 8  # atoms given, at most: a Boc group is 7


class Example(NamedTuple):
    product: Molecule
    donors: tuple[Molecule, ...]
    spectators: tuple[Molecule, ...]
    giver: np.ndarray  # [P] which donor gives each product atom, or -1
    symmetry_class: np.ndarray  # [P] of the atom that it gives
    centre: int  # equal for examples whose changed atoms are of the same kinds


def examples_of(reaction: Reaction) -> Iterator[Example]:
    """One example for each product that the reaction's own map covers well."""
    origin: dict[int, tuple[Molecule, np.ndarray]] = {}
    distinct: dict[str, Molecule] = {}
    for species in reaction.inputs:
        molecule = distinct.setdefault(species.molecule.key, species.molecule)
        for row, number in enumerate([] if species.numbers is None else species.numbers.tolist()):
            origin[number] = molecule, molecule.environments[row]
    origin.pop(0, None)
    largest = max(len(species.molecule) for species in reaction.outputs)
    for species in reaction.outputs:
        product = species.molecule
        if species.numbers is None or product.key in distinct:
            continue
        if len(product) < min(largest, 6) or len(product) > _MOST_ATOMS:
            continue
        found = [origin.get(number) for number in species.numbers.tolist()]
        donors = tuple(dict.fromkeys(pair[0] for pair in found if pair))
        if found.count(None) > 3 or not 0 < sum(map(len, donors)) <= _MOST_ATOMS:
            continue
        before = np.array([pair[1] if pair else np.zeros(ENVIRONMENTS, int) for pair in found])
        changed = before[:, 2] != product.environments[:, 2]
        yield Example(
            product,
            donors,
            tuple(molecule for molecule in distinct.values() if molecule not in donors),
            np.array([donors.index(pair[0]) if pair else -1 for pair in found]),
            before[:, -1].copy(),
            hash(tuple(sorted(before[changed, 1] // 2 + product.environments[changed, 1] // 4))),
        )


def textbook_reactions(molecules: Sequence[str], each: int, chance: random.Random) -> list[str]:
    """Cycloadditions, rearrangements and condensations, which mapped patents hardly hold."""
    pieces = substituents(chance.choices(molecules, k=min(1500, len(molecules)))) or ["C"]
    skeletons = [row["reaction"] for row in read_table(__file__, "skeletons.tsv")]
    grown = (decorate(skeleton, pieces, chance) for skeleton in skeletons for _ in range(each))
    return list(dict.fromkeys(filter(None, grown)))


def vary(
    example: Example,
    spectators: Sequence[Sequence[Molecule]],
    analogue: Molecule,
    chance: random.Random,
) -> tuple[Problem, np.ndarray]:
    """The problem as a chemist might write it, and the symmetry class wanted for each atom.

    Reagents come and go. Sometimes a donor is left out, as a plate's fixed partner often is, or an
    `analogue` of the product is listed, as an internal standard would be.
    """
    donors, wanted = list(example.donors), example.symmetry_class
    gifts = Counter(example.giver.tolist())
    most = min(SMALL_DONOR, len(wanted) / 2.5) if chance.random() < 0.75 else len(wanted) * 0.6
    small = [at for at in range(len(donors)) if gifts[at] <= most]
    draw = chance.random()
    others: Iterable[Molecule] = example.spectators if draw < 0.6 else ()
    if small and len(donors) > 1 and chance.random() < 0.1:
        dropped = chance.choice(small)
        del donors[dropped]
        wanted = np.where(example.giver == dropped, 0, wanted)
        # Whatever else is listed must not be able to stand in for the donor.
        lost = set(example.product.environments[example.giver == dropped, 0].tolist()) - {6}
        others = others or (chance.choice(spectators) if draw < 0.45 else ())
        if gifts[dropped] <= 4:
            others = [m for m in others if lost.isdisjoint(m.environments[:, 0].tolist())]
    elif not example.spectators and draw < 0.3 and wanted.all():
        others = chance.choice(spectators)
    elif draw > 0.98 and wanted.all():
        others = [analogue]
    taken = {molecule.key for molecule in (*donors, example.product)}
    return Problem(donors + [m for m in others if m.key not in taken], example.product), wanted
