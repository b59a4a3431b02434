"""The condensed reaction graph: reactants and product overlaid by their atom map.

Its atoms are the reactants' (leaving groups included), then any product atoms with no source.
Each atom and bond has a row for before and a row for after.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numba import njit

from rxnscope.chem.arrays import (
    AROMATIC,
    ATOM_COLUMNS,
    BEGIN,
    BOND_COLUMNS,
    CHARGE,
    DOUBLE,
    ELEMENT,
    END,
    GEOMETRY,
    HYBRID,
    HYDROGENS,
    ISOTOPE,
    ORDER,
    PARITY,
    STEREO,
    Graph,
    mix,
    other_end,
    refine,
)

BEFORE, AFTER = 0, 1
# An atom's flags.
IN_REACTANT, IN_PRODUCT, CENTRE, FLIPPED = 1, 2, 4, 8
KEPT = IN_REACTANT | IN_PRODUCT
# A bond's kind of change, 0 for none.
FORMED, BROKEN, REORDERED, ISOMERISED = 1, 2, 3, 4


class CRG(NamedTuple):
    """An absent bond has ORDER 0. PARITY is 0 where unspecified, 1 where specified, and 2 after
    an inversion, so that it does not depend on the order of atoms."""

    atoms: np.ndarray  # [atoms, 2, ATOM_COLUMNS]
    flags: np.ndarray  # [atoms]
    ends: np.ndarray  # [bonds, 2]
    bonds: np.ndarray  # [bonds, 2, BOND_COLUMNS]
    changes: np.ndarray  # [bonds]
    node_of: np.ndarray  # [product atoms]: where each is in this graph

    @property
    def made_or_broken(self) -> int:
        return (changes := self.changes.tolist()).count(FORMED) + changes.count(BROKEN)

    @property
    def flips(self) -> int:
        return int(np.count_nonzero(self.flags & FLIPPED))

    def keys(self) -> np.ndarray:
        """Hashes of the change, from coarse to fine; see `OUTCOME` to `WHOLE`."""
        return _keys(self.atoms, self.flags, self.ends, self.bonds, self.changes).astype(np.int32)


# What the product gained, whatever left; the changed atoms and bonds; the same with whole leaving
# groups; the changed atoms with their neighbours; with their second neighbours.
OUTCOME, SAME_CENTRE, WITH_LEAVING_GROUPS, SURROUNDINGS, WHOLE = range(5)


def is_compiled() -> bool:
    """Whether numba has cached these kernels, as it has after the first run."""
    return any(Path(_condense.stats.cache_path).glob("crg._condense*.nbi"))


def condense(reactants: Graph, product: Graph, source: np.ndarray) -> CRG:
    """`source[i]` is the reactant atom that became product atom i, or -1."""
    return CRG(*_condense(*reactants, *product, source))


def unchanged(molecule: Graph) -> CRG:
    """The graph of a reaction that leaves this molecule as it is."""
    return condense(molecule, molecule, np.arange(len(molecule.atoms)))


@njit(cache=True)
def _condense(
    r_atoms: np.ndarray,
    r_bonds: np.ndarray,
    p_atoms: np.ndarray,
    p_bonds: np.ndarray,
    source: np.ndarray,
) -> tuple[np.ndarray, ...]:
    size = len(r_atoms)
    nobody, two, four = np.int64(-1), np.int64(2), np.int64(4)  # literals would compile twice
    node_of = np.empty(len(p_atoms), np.int64)
    for atom in range(len(p_atoms)):
        node_of[atom] = source[atom] if source[atom] >= 0 else size
        size += source[atom] < 0
    identity = np.empty(size, np.int64)
    atoms = np.zeros((size, 2, ATOM_COLUMNS), np.int16)
    flags = np.zeros(size, np.int16)
    for node in range(size):
        identity[node] = node
    for side in range(2):
        table, nodes = (p_atoms, node_of) if side else (r_atoms, identity)
        for atom in range(len(table)):
            flags[nodes[atom]] |= 1 << side
            atoms[nodes[atom], 1 - side, ELEMENT] = table[atom, ELEMENT]
            for column in range(ATOM_COLUMNS):
                atoms[nodes[atom], side, column] = table[atom, column]

    room = len(r_bonds) + len(p_bonds)
    ends = np.zeros((room, 2), np.int32)
    bonds = np.zeros((room, 2, BOND_COLUMNS), np.int16)
    changes = np.zeros(room, np.int16)
    count = 0
    for side in range(2):
        links, nodes = (p_bonds, node_of) if side else (r_bonds, identity)
        for bond in range(len(links)):
            begin, end = nodes[links[bond, BEGIN]], nodes[links[bond, END]]
            edge = count
            for earlier in range(len(r_bonds) if side else 0):
                if other_end(r_bonds, earlier, begin) == end:
                    edge = earlier
                    break
            if edge == count:
                ends[edge, 0], ends[edge, 1] = begin, end
                count += 1
            elif r_bonds[edge, GEOMETRY] and links[bond, GEOMETRY]:
                same = r_bonds[edge, GEOMETRY] == links[bond, GEOMETRY]
                for tip in range(2):
                    atom, partner = np.int64(links[bond, tip]), np.int64(links[bond, 1 - tip])
                    swaps = _swaps(r_bonds, p_bonds, node_of, atom, partner, two)
                    if swaps < 0:
                        same = True
                        break
                    same ^= swaps % 2 == 1
                changes[edge] = 0 if same else ISOMERISED
            for column in range(ORDER, BOND_COLUMNS):
                bonds[edge, side, column] = links[bond, column]

    for edge in range(count):
        before, after = bonds[edge, BEFORE], bonds[edge, AFTER]
        first, second = flags[ends[edge, 0]], flags[ends[edge, 1]]
        # Bonds inside a leaving group, or inside a group with no source, do not change.
        if before[ORDER] != after[ORDER] and (first & KEPT == KEPT or second & KEPT == KEPT):
            changes[edge] = (
                FORMED if not before[ORDER] else BROKEN if not after[ORDER] else REORDERED
            )
        if changes[edge] == ISOMERISED:
            after[STEREO] = before[STEREO] ^ 1
        elif before[ORDER] == after[ORDER]:  # a label can flip, or be left out, with no change
            before[STEREO] = after[STEREO] = before[STEREO] if after[STEREO] else 0
        for tip in range(2 if changes[edge] else 0):
            flags[ends[edge, tip]] |= CENTRE | (FLIPPED if changes[edge] == ISOMERISED else 0)

    for node in range(size):
        for side in range(2):
            atoms[node, side, PARITY] = atoms[node, side, PARITY] > 0
    for atom in range(len(p_atoms)):
        node = source[atom]
        if node < 0:
            continue
        for column in (CHARGE, HYDROGENS, ISOTOPE):
            if r_atoms[node, column] != p_atoms[atom, column]:
                flags[node] |= CENTRE
        if r_atoms[node, PARITY] and p_atoms[atom, PARITY]:
            swaps = _swaps(r_bonds, p_bonds, node_of, atom, nobody, four)
            if swaps >= 0 and (r_atoms[node, PARITY] == p_atoms[atom, PARITY]) == (swaps % 2 == 1):
                atoms[node, AFTER, PARITY] = 2
                flags[node] |= CENTRE | FLIPPED
        elif not flags[node] & CENTRE:
            atoms[node, BEFORE, PARITY] = atoms[node, AFTER, PARITY] = 0
    return atoms, flags, ends[:count], bonds[:count], changes[:count], node_of


@njit(cache=True)
def _swaps(
    r_bonds: np.ndarray,
    p_bonds: np.ndarray,
    node_of: np.ndarray,
    atom: int,
    partner: int,
    places: int,
) -> int:
    """Swaps between the orders of a product atom's neighbours before and after.

    A new neighbour takes the place of the one that left; with two new, the answer is -1.
    """
    around = np.zeros((2, places), np.int32)
    for side in range(2):
        bonds = p_bonds if side else r_bonds
        centre = atom if side else node_of[atom]
        skip = partner if side or partner < 0 else node_of[partner]
        last = -1
        for place in range(places):
            nearest = -1
            for bond in range(len(bonds)):
                found = other_end(bonds, bond, centre)
                if found > last and found != skip and (nearest < 0 or found < nearest):
                    nearest = found
            around[side, place] = node_of[nearest] if side and nearest >= 0 else nearest
            last = nearest if nearest >= 0 else 1 << 30
    moved = np.empty(places, np.int64)
    vacant, new = places * (places - 1) // 2, 0
    for after in range(places):
        moved[after] = -1
        for before in range(places):
            if around[0, before] == around[1, after]:
                moved[after] = before
        new += moved[after] < 0
        vacant -= max(moved[after], 0)
    if new > 1:
        return -1
    swaps = 0
    for first in range(places):
        if moved[first] < 0:
            moved[first] = vacant
        for second in range(first):
            swaps += moved[second] > moved[first]
    return swaps


@njit(cache=True)
def _keys(
    atoms: np.ndarray, flags: np.ndarray, ends: np.ndarray, bonds: np.ndarray, changes: np.ndarray
) -> np.ndarray:
    size = len(atoms)
    acyl = np.zeros(size, np.int64)  # tells an acylation from an alkylation, at every level
    for edge in range(len(ends)):
        unwritten = not (flags[ends[edge, 0]] | flags[ends[edge, 1]]) & IN_REACTANT
        was_double = unwritten or bonds[edge, BEFORE, ORDER] == DOUBLE
        if was_double and bonds[edge, AFTER, ORDER] == DOUBLE:
            for tip in range(2):
                acyl[ends[edge, tip]] += atoms[ends[edge, 1 - tip], BEFORE, ELEMENT] == 8

    keys = np.zeros(WHOLE + 1, np.int64)
    labels = np.empty(len(ends), np.int64)
    for level in range(WHOLE + 1):
        colours = np.empty(size, np.int64)
        for node in range(size):
            side = AFTER if flags[node] & IN_PRODUCT else BEFORE
            atom = atoms[node, side]
            colour = mix(atom[ELEMENT] * 64 + atom[AROMATIC] * 32 + (flags[node] & FLIPPED) + side)
            if flags[node] & CENTRE and side == AFTER:
                colour = mix(colour + atom[CHARGE] * 64 + acyl[node])
                if atom[ELEMENT] == 6:
                    colour = mix(colour + atom[HYBRID])
                if level > OUTCOME and flags[node] & IN_REACTANT:
                    colour = mix(colour + atom[HYDROGENS] - atoms[node, BEFORE, HYDROGENS])
            if level == WHOLE or (level == SURROUNDINGS and flags[node] & CENTRE):
                colour = mix(colour + atom[HYDROGENS])
            colours[node] = colour
        for edge in range(len(ends)):
            before, after = bonds[edge, BEFORE, ORDER], bonds[edge, AFTER, ORDER]
            if level == OUTCOME:
                counts = changes[edge] > 0 and (changes[edge] != BROKEN)
            else:
                leaves = level == WITH_LEAVING_GROUPS and after == 0
                counts = changes[edge] > 0 or leaves or level >= SURROUNDINGS
            labels[edge] = before * 8 + after if counts else 0
        for _ in range(1 if level == SURROUNDINGS else 4 if level == WITH_LEAVING_GROUPS else 2):
            colours = refine(colours, ends, labels)
        for node in range(size):
            if flags[node] & CENTRE and (level > OUTCOME or flags[node] & IN_PRODUCT):
                keys[level] += mix(colours[node])
    return keys
