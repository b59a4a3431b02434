"""An order of a molecule's atoms that ignores its spelling, for one with no stereochemistry.

Writing a canonical SMILES only to learn that order costs as much as parsing the molecule.
"""

import numpy as np
from numba import njit

from rxnscope.chem.arrays import ATOM_COLUMNS, BEGIN, END, ORDER, mix, other_end, refine


@njit(cache=True)
def in_canonical_order(
    atoms: np.ndarray, bonds: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, int]:
    """The tables in that order, the old row of each atom, and a hash of the whole molecule."""
    colours = _distinct_colours(atoms, bonds)
    order = _depth_first(colours, bonds)
    ordered, row_of, key = np.empty_like(atoms), np.empty_like(order), 0
    for row in range(len(order)):
        row_of[order[row]] = row
        key += mix(colours[row])
        for column in range(ATOM_COLUMNS):
            ordered[row, column] = atoms[order[row], column]
    for bond in range(len(bonds)):
        for end in (BEGIN, END):
            bonds[bond, end] = row_of[bonds[bond, end]]
    return ordered, bonds, order, key


@njit(cache=True)
def _distinct_colours(atoms: np.ndarray, bonds: np.ndarray) -> np.ndarray:
    """Colour refinement. Whenever it stalls, one atom of the lowest tie is set apart."""
    size = len(atoms)
    colours, labels = np.zeros(size, np.int64), np.empty(len(bonds), np.int64)
    for row in range(size):
        for column in range(ATOM_COLUMNS):
            colours[row] = mix(colours[row]) + atoms[row, column]
    for bond in range(len(bonds)):
        labels[bond] = bonds[bond, ORDER]
    holder, kinds = np.empty(4 * size, np.int64), 0
    while True:
        colours = refine(colours, bonds, labels)
        for slot in range(len(holder)):
            holder[slot] = -1
        before, kinds, tied = kinds, 0, -1
        for row in range(size):
            slot = (colours[row] & 0xFFFFFFFF) % len(holder)
            while holder[slot] >= 0 and colours[holder[slot]] != colours[row]:
                slot = (slot + 1) % len(holder)
            if holder[slot] < 0:
                holder[slot], kinds = row, kinds + 1
            elif tied < 0 or colours[row] < colours[tied]:
                tied = row
        if tied < 0:
            return refine(colours, bonds, labels)
        if kinds <= before:
            colours[tied] += 1


@njit(cache=True)
def _depth_first(colours: np.ndarray, bonds: np.ndarray) -> np.ndarray:
    """From an end of the molecule, so that map numbers run along it as a chemist reads it."""
    size = len(colours)
    degree, order = np.zeros(size, np.int64), np.empty(size, np.int64)
    for bond in range(len(bonds)):
        degree[bonds[bond, BEGIN]] += 1
        degree[bonds[bond, END]] += 1
    seen, path, depth = np.zeros(size, np.int64), np.empty(size, np.int64), 0
    for count in range(size):
        best = -1
        while best < 0:
            for at in range(len(bonds) if depth else size):
                atom = other_end(bonds, at, path[depth - 1]) if depth else at
                if atom < 0 or seen[atom]:
                    continue
                if best < 0 or (degree[atom], colours[atom]) < (degree[best], colours[best]):
                    best = atom
            depth -= best < 0
        order[count] = path[depth] = best
        seen[best], depth = 1, depth + 1
    return order
