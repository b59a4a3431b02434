"""A molecule as two integer tables, one row an atom and one row a bond.

Asking RDKit for each atom and bond from Python costs twice the parse, so the tables are read in
one pass from its binary form (`Mol.ToBinary`). The tests hold the slow twin.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit

from rxnscope.errors import ReactionError, RxnscopeError

# Atom columns. DEGREE counts hydrogens; RING is the size of the smallest ring, or 0. PARITY is 0,
# or 1 / 2 for clockwise / anticlockwise with neighbours taken by row number and hydrogen last.
ELEMENT, DEGREE, CHARGE, HYDROGENS, HYBRID, AROMATIC, ISOTOPE, PARITY, RING, VALENCE = range(10)
ATOM_COLUMNS = 10
# Bond columns. STEREO is RDKit's E/Z label. GEOMETRY is 0, or 1 / 2 where the lowest-numbered
# substituents of the two ends are cis / trans.
BEGIN, END, ORDER, CONJUGATED, IN_RING, STEREO, GEOMETRY = range(7)
BOND_COLUMNS = 7
SINGLE, DOUBLE, TRIPLE, AROMATIC_BOND, OTHER_BOND = range(1, 6)

BINARY_VERSION = 16
_HEADER_BYTES = 30


class Graph(NamedTuple):
    """One molecule, or several side by side."""

    atoms: np.ndarray
    bonds: np.ndarray


def graph_of(binary: bytes, order: np.ndarray) -> Graph:
    """Tables for a pickled RDKit molecule, with RDKit's atom `order[i]` in row i."""
    if binary[8] != BINARY_VERSION:
        raise RxnscopeError(
            "This RDKit release stores molecules in a form rxnscope cannot read. "
            "Install the version in constraints.txt."
        )
    try:
        return Graph(*_unpickle(np.frombuffer(binary, np.uint8), order))
    except IndexError:  # a field that no plain structure has
        raise ReactionError("it is not a plain structure") from None


def join(graphs: Sequence[Graph]) -> Graph:
    """Several molecules as one disconnected graph."""
    if len(graphs) == 1:
        return graphs[0]
    bonds = np.concatenate([graph.bonds for graph in graphs], dtype=np.int32)
    _shift(bonds, np.array([(len(graph.atoms), len(graph.bonds)) for graph in graphs]))
    return Graph(np.concatenate([graph.atoms for graph in graphs]), bonds)


@njit(cache=True)
def _shift(bonds: np.ndarray, sizes: np.ndarray) -> None:
    offset = row = 0
    for graph in range(len(sizes)):
        for _ in range(sizes[graph, 1]):
            bonds[row, BEGIN] += offset
            bonds[row, END] += offset
            row += 1
        offset += sizes[graph, 0]


@njit(cache=True, boundscheck=True)
def _integer(data: np.ndarray, at: int, width: int) -> int:
    value = 0
    for byte in range(width):
        value |= np.int64(data[at + byte]) << (8 * byte)
    return value


@njit(cache=True, boundscheck=True)
def _unpickle(data: np.ndarray, order: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Follows RDKit's MolPickler.cpp."""
    four = np.int64(4)  # not a literal, which numba would compile `_integer` again for
    at = 5 * four
    n_atoms, n_bonds = _integer(data, at, four), _integer(data, at + 4, four)
    width = 4 if n_atoms > 255 else 1
    atoms = np.zeros((n_atoms, ATOM_COLUMNS), np.int16)
    bonds = np.zeros((n_bonds, BOND_COLUMNS), np.int32)
    row_of = np.empty(n_atoms, np.int64)
    for row in range(n_atoms):
        row_of[order[row]] = row

    at = _HEADER_BYTES
    for index in range(n_atoms):
        atom = atoms[row_of[index]]
        flags, present = data[at + 1], _integer(data, at + 2, four)
        atom[ELEMENT], atom[AROMATIC], atom[HYBRID] = data[at], flags >> 6 & 1, 4
        at += 6
        for field in range(1, 8):
            if present >> field & 1:
                value = np.int64(data[at])
                at += 1
                if field == 1:
                    atom[CHARGE] = value - 256 if value > 127 else value
                elif field == 2:
                    atom[PARITY] = value if value <= 2 else 0
                elif field == 3:
                    atom[HYBRID] = value
                if field == 4 or field == 6:
                    atom[HYDROGENS] += value
                if field == 5 or field == 6:
                    atom[VALENCE] += value
        if present >> 8 & 1:
            atom[ISOTOPE] = _integer(data, at, four)
            at += 4
        if flags >> 2 & 1:  # a wildcard's label
            at += 5 + _integer(data, at + 1, four)
        atom[DEGREE] = atom[HYDROGENS]

    at += 1
    stereo_atoms = np.zeros((n_bonds, 2), np.int32)
    for index in range(n_bonds):
        bond = bonds[index]
        for end in range(2):
            bond[end] = row_of[_integer(data, at, width)]
            atoms[bond[end], DEGREE] += 1
            at += width
        flags = data[at]
        at += 1
        bond[ORDER], bond[CONJUGATED] = SINGLE, flags >> 5 & 1
        if flags >> 3 & 1:
            kind = np.int64(data[at])
            bond[ORDER] = AROMATIC_BOND if kind == 12 else kind if 1 <= kind <= 3 else OTHER_BOND
            at += 1
        at += flags >> 2 & 1
        if flags >> 1 & 1:
            label, count = data[at], np.int64(data[at + 1])
            if count == 2 and 2 <= label <= 5:  # Z, E, cis, trans
                bond[STEREO] = label
                bond[GEOMETRY] = 1 + label % 2
                for end in range(2):
                    stereo_atoms[index, end] = row_of[_integer(data, at + 2 + end * width, width)]
            at += 2 + count * width

    n_rings = _integer(data, at + 1, four) if data[at] != 23 else 0
    at += 5
    for _ in range(n_rings):
        size = _integer(data, at, width)
        at += width
        for member in range(size):
            here = row_of[_integer(data, at + member * width, width)]
            after = row_of[_integer(data, at + (member + 1) % size * width, width)]
            if atoms[here, RING] == 0 or size < atoms[here, RING]:
                atoms[here, RING] = size
            for index in range(n_bonds):
                if other_end(bonds, index, here) == after:
                    bonds[index, IN_RING] = 1
        at += size * width

    # RDKit states stereochemistry against the order of writing; restate it against row numbers.
    for row in range(n_atoms):
        if atoms[row, PARITY]:
            for first in range(n_bonds):
                neighbour = other_end(bonds, first, row)
                for second in range(first + 1, n_bonds if neighbour >= 0 else 0):
                    if 0 <= other_end(bonds, second, row) < neighbour:
                        atoms[row, PARITY] = 3 - atoms[row, PARITY]
    for index in range(n_bonds):
        for end in range(2 if bonds[index, GEOMETRY] else 0):
            for other in range(n_bonds):
                neighbour = other_end(bonds, other, np.int64(bonds[index, end]))
                if other != index and 0 <= neighbour < stereo_atoms[index, end]:
                    bonds[index, GEOMETRY] = 3 - bonds[index, GEOMETRY]
    return atoms, bonds


@njit(cache=True)
def other_end(bonds: np.ndarray, bond: int, atom: int) -> int:
    """The atom that `bond` joins to `atom`, or -1."""
    if bonds[bond, BEGIN] == atom:
        return np.int64(bonds[bond, END])
    return np.int64(bonds[bond, BEGIN]) if bonds[bond, END] == atom else -1


@njit(cache=True)
def mix(value: int) -> int:
    """Scrambles 64 bits, so that sums of the results can stand for multisets."""
    value = (value ^ (value >> 31) ^ 0x2545F4914F6CDD1D) * 0x7FB5D329728EA185
    value = (value ^ (value >> 27)) * 0x5851F42D4C957F2D
    return value ^ (value >> 33)


@njit(cache=True)
def refine(colours: np.ndarray, bonds: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """One Weisfeiler-Lehman round over the bonds whose label is not 0."""
    refined = np.empty(len(colours), np.int64)
    for atom in range(len(colours)):
        refined[atom] = mix(colours[atom])
    for bond in range(len(bonds)):
        if labels[bond]:
            begin, end = bonds[bond, BEGIN], bonds[bond, END]
            refined[begin] += mix(colours[end] * 3 + labels[bond])
            refined[end] += mix(colours[begin] * 3 + labels[bond])
    return refined


ENVIRONMENTS = 8


@njit(cache=True)
def environments(atoms: np.ndarray, bonds: np.ndarray) -> np.ndarray:
    """Hashes [atoms, 8] of each atom: its element, its type, all within 1 to 5 bonds of it, and
    all within 16 bonds, which stands for its symmetry class."""
    table = np.empty((len(atoms), ENVIRONMENTS), np.int64)
    colours = np.empty(len(atoms), np.int64)
    labels = np.empty(len(bonds), np.int64)
    for bond in range(len(bonds)):
        labels[bond] = bonds[bond, ORDER]
    for row in range(len(atoms)):
        # Deuterium never comes from protium; any other label may be lost in the record.
        kind = atoms[row, ELEMENT] + (atoms[row, ISOTOPE] << 8 if atoms[row, ELEMENT] == 1 else 0)
        table[row, 0] = kind
        for column in (DEGREE, CHARGE, HYDROGENS, AROMATIC, ISOTOPE):
            kind = mix(kind) + atoms[row, column]
        table[row, 1] = colours[row] = kind
    for radius in range(1, 17):
        colours = refine(colours, bonds, labels)
        for row in range(len(atoms)):
            table[row, min(radius + 1, ENVIRONMENTS - 1)] = colours[row]
    return table
