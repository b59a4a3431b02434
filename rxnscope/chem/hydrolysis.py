"""The two maps of an ester's or an acetal's hydrolysis.

Water gives the new oxygen, and a chemist expects the map to say so. But records list water or leave
it out at random, so the models see the map that needs none: the substrate keeps its own oxygen.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from rxnscope.chem import crg
from rxnscope.chem.arrays import AROMATIC, DOUBLE, ELEMENT, HYBRID, HYDROGENS, ORDER, SINGLE
from rxnscope.chem.crg import AFTER, BEFORE, CRG
from rxnscope.chem.molecule import read_molecule

if TYPE_CHECKING:
    from rxnscope.chem.mapped import MappedReaction

_CARBON, _OXYGEN, _SP3 = 6, 8, 4


@cache
def _water() -> str:
    """Hydroxide has the same key."""
    return read_molecule("O").key


def dry(mapped: "MappedReaction") -> "MappedReaction":
    """With the oxygen that leaves kept in place of the one that water gave."""
    for index in mapped.donors:
        if mapped.inputs[index].molecule.key != _water():
            continue
        graph, rows = mapped.graph, mapped.rows
        for stem, _ in _bonded(graph, int(rows.searchsorted(mapped.starts[index])), AFTER):
            for oxygen in _lost(graph, stem, _OXYGEN):
                if len(list(_carbons(graph, oxygen))) == 2:
                    return dry(mapped.swapping(mapped.starts[index], rows[oxygen]))
    return mapped


def wet(mapped: "MappedReaction") -> "MappedReaction":
    """With water, if it is listed, giving each oxygen that it does in the flask."""
    waters = [at for at, species in enumerate(mapped.inputs) if species.molecule.key == _water()]
    if not waters:
        return mapped
    graph, rows = mapped.graph, mapped.rows
    basic = any(mapped.inputs[at].molecule.is_salt for at in waters)
    waters.sort(key=lambda at: not mapped.inputs[at].molecule.is_salt)
    spare = [at for at in waters if at not in mapped.donors]
    for node in np.flatnonzero(graph.flags == crg.KEPT | crg.CENTRE).tolist():
        if graph.atoms[node, BEFORE, ELEMENT] == _OXYGEN and _is_exchanged(graph, node, basic):
            if not spare:
                another = mapped.inputs[waters[0]]._replace(group=-len(mapped.inputs))
                spare, mapped = (
                    [len(mapped.inputs)],
                    replace(mapped, inputs=(*mapped.inputs, another)),
                )
            mapped = mapped.swapping(rows[node], mapped.starts[spare.pop(0)])
    return mapped


def _is_exchanged(graph: CRG, oxygen: int, basic: bool) -> bool:
    after, lost = list(_bonded(graph, oxygen, AFTER)), list(_lost(graph, oxygen, _CARBON))
    if len(after) != 1 or len(lost) != 1:
        return False
    ((stem, order),), (alkyl,) = after, lost
    if graph.atoms[stem, BEFORE, ELEMENT] != _CARBON or graph.atoms[stem, BEFORE, AROMATIC]:
        return False
    if order == DOUBLE:  # an acetal or an enol ether
        return True
    beside = _bonded(graph, stem, AFTER)
    if not any(o == DOUBLE and graph.atoms[n, AFTER, ELEMENT] == _OXYGEN for n, o in beside):
        return False
    # Without hydroxide, a tert-butyl, benzyl or allyl ester loses its alkyl group instead.
    unsaturated = (graph.atoms[n, BEFORE, HYBRID] != _SP3 for n in _carbons(graph, alkyl))
    stabilised = not graph.atoms[alkyl, BEFORE, HYDROGENS] or any(unsaturated)
    return basic or graph.atoms[alkyl, BEFORE, HYBRID] != _SP3 or not stabilised


def _bonded(graph: CRG, node: int, side: int) -> Iterator[tuple[int, int]]:
    """Each neighbour before or after, with the bond's order."""
    for edge, tip in np.argwhere(graph.ends == node).tolist():
        if order := graph.bonds[edge, side, ORDER]:
            yield int(graph.ends[edge, 1 - tip]), order


def _carbons(graph: CRG, node: int) -> Iterator[int]:
    return (
        n for n, _ in _bonded(graph, node, BEFORE) if graph.atoms[n, BEFORE, ELEMENT] == _CARBON
    )


def _lost(graph: CRG, node: int, element: int) -> Iterator[int]:
    for other, order in _bonded(graph, node, BEFORE):
        leaves = not graph.flags[other] & crg.IN_PRODUCT
        if leaves and order == SINGLE and graph.atoms[other, BEFORE, ELEMENT] == element:
            yield other
