"""The map numbers that came with a reaction, as pins for the search."""

from typing import NamedTuple

import numpy as np

from rxnscope.chem.arrays import ELEMENT
from rxnscope.chem.reaction import Species
from rxnscope.mapping.search import FREE, NO_SOURCE


class Supplied(NamedTuple):
    pins: list[np.ndarray]  # for each output: an input atom, NO_SOURCE or FREE for each atom
    fault: str  # the first inconsistency; the atoms at fault are left FREE


def supplied_map(inputs: tuple[Species, ...], outputs: tuple[Species, ...]) -> Supplied | None:
    """None unless some number is on both sides. A number in the product alone means "no source"."""
    if all(species.numbers is None for species in outputs):
        return None
    given, made = _numbers(inputs), _numbers(outputs)
    atom_with = {number: atom for atom, number in enumerate(given)}
    if atom_with.keys().isdisjoint(filter(None, made)):
        return None
    atom_with[0] = FREE
    pins = np.array([atom_with.get(number, NO_SOURCE) for number in made])

    fault = ""
    for numbers in (made, given):
        used = list(filter(None, numbers))
        if len(set(used)) < len(used):
            values, counts = np.unique(used, return_counts=True)
            if len(twice := np.intersect1d(values[counts > 1], made)):
                fault = f"map number {twice[0]} is used twice on one side"
                pins[np.isin(made, twice)] = FREE
    clash = (pins >= 0) & (_elements(inputs)[np.maximum(pins, 0)] != _elements(outputs))
    if clash.any():
        fault = fault or f"map number {made[clash.argmax()]} joins two different elements"
        pins[clash] = FREE
    if len(outputs) == 1:
        return Supplied([pins], fault)
    return Supplied(np.split(pins, np.cumsum([len(s.molecule) for s in outputs[:-1]])), fault)


def _numbers(side: tuple[Species, ...]) -> list[int]:
    numbers: list[int] = []
    for species in side:
        numbers += (
            [0] * len(species.molecule) if species.numbers is None else species.numbers.tolist()
        )
    return numbers


def _elements(side: tuple[Species, ...]) -> np.ndarray:
    return np.concatenate([species.molecule.graph.atoms[:, ELEMENT] for species in side])
