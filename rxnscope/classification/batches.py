"""Reactions as SynCat sees them: two sets of molecules."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numba import njit

from rxnscope.chem import arrays, crg
from rxnscope.chem.mapped import MappedReaction
from rxnscope.chem.molecule import Molecule
from rxnscope.chem.reaction import Reaction
from rxnscope.nn.layers import Edges

ELEMENTS = 84  # the first features; heavier atoms share the last of them
ATOM_FEATURES, BOND_FEATURES, MARKS = ELEMENTS + 40, 10, 32
AT_CENTRE, LEAVES = 2, 6  # the marks of a changed atom, and of one that the product lacks
_ROWS_A_BATCH = 4000
_PARTNERS = (6, 7, 8, 16, 9, 17, 35, 53, 5, 14)
_PARTNER_SLOT = np.full(256, len(_PARTNERS))
_PARTNER_SLOT[list(_PARTNERS)] = np.arange(len(_PARTNERS))


class Member(NamedTuple):
    molecule: Molecule
    marks: np.ndarray | None = None  # [atoms, MARKS]: what the atom map says of each atom


class Sides(NamedTuple):
    inputs: tuple[Member, ...]
    outputs: tuple[Member, ...]


def as_written(reaction: Reaction) -> Sides:
    """The published model's input: every molecule, and no atom map."""
    sides = reaction.inputs, reaction.outputs
    return Sides(*(tuple(Member(species.molecule) for species in side) for side in sides))


def with_centre(mapped: MappedReaction, left_out: Sequence[int] = ()) -> Sides:
    """The reactants, marked; each other input once; and the product, marked."""
    graph = mapped.graph_without(left_out) if left_out else mapped.graph
    marks = _marks(graph.atoms, graph.flags, graph.ends, graph.changes, _PARTNER_SLOT)
    members: dict[str, Member] = {}
    start = 0
    for index in mapped.donors:
        if index not in left_out:
            molecule = mapped.inputs[index].molecule
            own = marks[start : (start := start + len(molecule))]
            members.setdefault(molecule.key, Member(molecule, own))
    reacting = {molecule.key for molecule in mapped.reactants}
    for species in mapped.inputs:
        if species.molecule.key not in reacting:
            members.setdefault(species.molecule.form, Member(species.molecule))
    return Sides(tuple(members.values()), (Member(mapped.product, marks[graph.node_of]),))


def by_size(reactions: Sequence[Sides]) -> Iterator[list[int]]:
    """Batches of reactions with about as many molecules each, since rows grow as their square."""
    chosen: list[int] = []
    rows = [sum(len(side) * (len(side) + 1) // 2 for side in sides) for sides in reactions]
    for index in np.argsort(rows, kind="stable").tolist():
        if chosen and (len(chosen) + 1) * max(rows[index], 60) > _ROWS_A_BATCH:
            yield chosen
            chosen = []
        chosen.append(index)
    if chosen:
        yield chosen


class Batch:
    """Each distinct molecule is listed, and so encoded, once."""

    def __init__(self, reactions: Sequence[Sides], device: torch.device) -> None:
        distinct: dict[tuple[str, int], int] = {}
        members: list[Member] = []
        self.places = []  # for each side, [B, molecules] rows of `members`, padded with -1
        for side in zip(*reactions, strict=True):
            places = np.full((len(side), max(map(len, side))), -1)
            for at, listed in enumerate(side):
                for place, member in enumerate(listed):
                    key = member.molecule.form, id(member.marks)
                    if key not in distinct:
                        distinct[key] = len(members)
                        members.append(member)
                    places[at, place] = distinct[key]
            self.places.append(places)

        atoms, bonds = arrays.join([member.molecule.graph for member in members])
        sizes = [len(member.molecule) for member in members]
        self.size, self.owner = len(members), np.arange(len(members)).repeat(sizes)
        self.atoms = _atom_features(atoms)
        # Graphs are of neutral forms, so this is what tells hydroxide from water.
        self.atoms[:, -1] = np.repeat([m.is_salt for m, _ in members], sizes)
        self.marks = np.zeros((len(atoms), MARKS), np.float32)
        for member, end, size in zip(members, np.cumsum(sizes).tolist(), sizes, strict=True):
            if member.marks is not None:
                self.marks[end - size : end] = member.marks
        stereo = np.where(bonds[:, arrays.STEREO] > 0, 1 + bonds[:, arrays.STEREO] % 2, 0)
        fields = (*bonds[:, [arrays.ORDER, arrays.CONJUGATED, arrays.IN_RING]].T, stereo)
        kinds = np.ravel_multi_index(fields, _KINDS)
        self.edges = Edges(bonds[:, :2], kinds, len(atoms), len(BOND_KINDS), device)


_KINDS = (6, 2, 2, 3)
_order, _conjugated, _in_ring, _stereo = np.indices(_KINDS).reshape(4, -1)
BOND_KINDS = np.column_stack(
    [np.eye(6)[_order][:, 1:], _conjugated, _in_ring, np.eye(3)[_stereo]]
).astype(np.float32)


@njit(cache=True)
def _atom_features(atoms: np.ndarray) -> np.ndarray:
    """The paper's: element, charge, degree, hybridisation, hydrogens, valence, donor, acceptor,
    chirality (specified or not, which ignores atom order), ring size, aromaticity."""
    features = np.zeros((len(atoms), ATOM_FEATURES), np.float32)
    for row in range(len(atoms)):
        atom, out = atoms[row], features[row, ELEMENTS:]
        features[row, min(atom[arrays.ELEMENT], ELEMENTS - 1)] = 1
        out[2 + max(min(atom[arrays.CHARGE], 2), -2)] = 1
        out[5 + min(atom[arrays.DEGREE] - atom[arrays.HYDROGENS], 5)] = 1
        out[11 + min(atom[arrays.HYBRID], 5)] = 1
        out[17 + min(atom[arrays.HYDROGENS], 4)] = 1
        out[22 + min(atom[arrays.VALENCE], 6)] = 1
        polar = atom[arrays.ELEMENT] == 7 or atom[arrays.ELEMENT] == 8
        out[29], out[30] = polar and atom[arrays.HYDROGENS] > 0, polar and atom[arrays.CHARGE] <= 0
        out[31], out[32] = atom[arrays.PARITY] > 0, atom[arrays.AROMATIC]
        if atom[arrays.RING]:
            out[30 + min(atom[arrays.RING], 8)] = 1
    return features


@njit(cache=True)
def _marks(
    atoms: np.ndarray, flags: np.ndarray, ends: np.ndarray, changes: np.ndarray, slot: np.ndarray
) -> np.ndarray:
    marks = np.zeros((len(flags), MARKS), np.int8)
    for node in range(len(flags)):
        for bit in range(4):
            marks[node, bit] = flags[node] >> bit & 1
        if flags[node] & crg.KEPT == crg.KEPT:
            gained = atoms[node, 1, arrays.HYDROGENS] - atoms[node, 0, arrays.HYDROGENS]
            marks[node, 4], marks[node, 5] = max(gained, 0), max(-gained, 0)
        marks[node, LEAVES] = not flags[node] & crg.IN_PRODUCT
        marks[node, 7] = not flags[node] & crg.IN_REACTANT
    for edge in range(len(ends)):
        for tip in range(2 if changes[edge] else 0):
            partner = slot[atoms[ends[edge, 1 - tip], 0, arrays.ELEMENT]]
            if changes[edge] <= crg.BROKEN:
                marks[ends[edge, tip], 10 + 11 * (changes[edge] - 1) + partner] += 1
            else:
                marks[ends[edge, tip], 5 + changes[edge]] += 1
    return marks
