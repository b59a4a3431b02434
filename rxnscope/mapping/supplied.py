"""The map numbers that came with a reaction, as pins for the search."""

from typing import NamedTuple

import numpy as np
from numba import njit

from rxnscope.chem.arrays import ELEMENT
from rxnscope.chem.molecule import MAX_ATOMS
from rxnscope.chem.reaction import Species
from rxnscope.mapping.search import FREE, NO_SOURCE

_NO_NUMBERS = np.zeros(MAX_ATOMS, np.int64)


class Supplied(NamedTuple):
    pins: list[np.ndarray]  # for each output: an input atom, NO_SOURCE or FREE for each atom
    fault: str  # the first inconsistency; the atoms at fault are left FREE


def supplied_map(inputs: tuple[Species, ...], outputs: tuple[Species, ...]) -> Supplied | None:
    """None unless some number is on both sides. A number in the product alone means "no source"."""
    if all(species.numbers is None for species in outputs):
        return None
    pins, shared, twice, clash = _pins(*_columns(inputs), *_columns(outputs))
    if not shared:
        return None
    fault = f"map number {clash} joins two different elements" if clash else ""
    fault = f"map number {twice} is used twice on one side" if twice else fault
    if len(outputs) == 1:
        return Supplied([pins], fault)
    return Supplied(np.split(pins, np.cumsum([len(s.molecule) for s in outputs[:-1]])), fault)


def _columns(side: tuple[Species, ...]) -> tuple[np.ndarray, np.ndarray]:
    """Each atom's number, and the table of atoms."""
    numbers = [_NO_NUMBERS[: len(s.molecule)] if s.numbers is None else s.numbers for s in side]
    return np.concatenate(numbers), np.concatenate([s.molecule.graph.atoms for s in side])


@njit(cache=True)
def _pins(
    given: np.ndarray, before: np.ndarray, made: np.ndarray, after: np.ndarray
) -> tuple[np.ndarray, bool, int, int]:
    """Also whether any number is on both sides, one that is used twice, and one that clashes."""
    pins, shared, twice, clash = np.empty(len(made), np.int64), False, 0, 0
    for atom in range(len(made)):
        number, source, sources, twins = made[atom], NO_SOURCE, 0, 0
        for other in range(len(given)):
            if given[other] == number:
                source, sources = other, sources + 1
        for other in range(len(made)):
            twins += made[other] == number
        pins[atom], shared = FREE, shared or (number > 0 and sources > 0)
        if number and max(sources, twins) > 1:
            twice = twice or number
        elif number and sources and before[source, ELEMENT] != after[atom, ELEMENT]:
            clash = clash or number
        elif number:
            pins[atom] = source
    return pins, shared, twice, clash
