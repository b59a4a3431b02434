"""Reaction patterns: SMARTS for both sides, joined by map numbers, that must explain the change."""

from collections.abc import Iterator, Sequence
from functools import reduce

import numpy as np
from rdkit import Chem

from rxnscope.chem import crg
from rxnscope.chem.mapped import MappedReaction
from rxnscope.chem.substructures import substructure

_MOST_MATCHES = 1000
_OF_BONDS = (crg.FORMED, crg.BROKEN, crg.REORDERED)


class Change:
    """A mapped reaction, prepared once for matching against many patterns."""

    def __init__(self, mapped: MappedReaction) -> None:
        graph = mapped.graph
        self.before = reduce(Chem.CombineMols, (each.neutral() for each in mapped.reactants))
        self.after = mapped.product.neutral()
        for side in (self.before, self.after):
            Chem.GetSymmSSSR(side)  # combining and renumbering lose the rings
        self.node_of: list[int] = graph.node_of.tolist()
        # Beside a change of bonds, a lone flip or a moved hydrogen is a slip of the record.
        bonded = set(graph.ends[np.isin(graph.changes, _OF_BONDS)].ravel().tolist())
        changed = {node for node in self.node_of if graph.flags[node] & crg.CENTRE}
        self.centre = changed & bonded or changed
        self.formed = set(map(frozenset, graph.ends[graph.changes == crg.FORMED].tolist()))
        self.lost: dict[int, set[int]] = {}
        for first, second in graph.ends[np.flatnonzero(graph.changes == crg.BROKEN)].tolist():
            self.lost.setdefault(first, set()).add(second)
            self.lost.setdefault(second, set()).add(first)
        self._touched = set(np.flatnonzero(graph.flags & crg.CENTRE).tolist())
        self._matches: dict[tuple[int, bool], list[Sequence[int]]] = {}

    def matches(self, query: Chem.Mol, in_product: bool) -> list[Sequence[int]]:
        """Those that touch the centre, as atoms of the condensed graph."""
        key = id(query), in_product
        if key not in self._matches:
            mol = self.after if in_product else self.before
            found = mol.GetSubstructMatches(query, uniquify=False, maxMatches=_MOST_MATCHES)
            if in_product:
                found = [[self.node_of[atom] for atom in match] for match in found]
            self._matches[key] = [match for match in found if not self._touched.isdisjoint(match)]
        return self._matches[key]


class Pattern:
    """Numbered atoms must correspond under the atom map. Unnumbered ones may come from anywhere
    or go anywhere, so a pattern holds whether or not a reagent was written."""

    def __init__(self, text: str) -> None:
        self._sides = [substructure(side) for side in text.split(">>")]
        places = [
            {atom.GetAtomMapNum(): atom.GetIdx() for atom in side.GetAtoms()}
            for side in self._sides
        ]
        numbers = sorted(places[1].keys() - {0})
        self._before, self._after = ([place[n] for n in numbers] for place in places)
        before, after = text.split(">>")
        self._rarer = int(len(after) > len(before) or "." in before)  # the side to try first
        self._new_bonds = [
            (i, j)
            for i in range(len(numbers))
            for j in range(i)
            if self._sides[1].GetBondBetweenAtoms(self._after[i], self._after[j])
            and not self._sides[0].GetBondBetweenAtoms(self._before[i], self._before[j])
        ]

    def explains(self, change: Change) -> bool:
        """Whether the pattern, at one site or several, accounts for every changed product atom."""
        if len(self._new_bonds) > len(change.formed):
            return False
        if not change.matches(self._sides[self._rarer], bool(self._rarer)):
            return False
        covered: set[int] = set()
        lost: dict[int, set[int]] = {}
        for numbered, before, after in self._sites(change):
            covered |= after
            for node in numbered:
                lost.setdefault(node, set(change.lost.get(node, ()))).difference_update(before)
        return bool(covered) and change.centre <= covered and not any(lost.values())

    def _sites(self, change: Change) -> Iterator[tuple[tuple[int, ...], set[int], set[int]]]:
        wanted: dict[tuple[int, ...], list[set[int]]] = {}
        for nodes in change.matches(self._sides[1], True):
            numbered = tuple(nodes[at] for at in self._after)
            if all(
                frozenset((numbered[i], numbered[j])) in change.formed for i, j in self._new_bonds
            ):
                wanted.setdefault(numbered, []).append(set(nodes))
        for match in change.matches(self._sides[0], False) if wanted else ():
            numbered = tuple(match[at] for at in self._before)
            # A group that only borders the centre is a bystander, not the thing that was made.
            if not change.centre.isdisjoint(numbered) or not self._was_there(change, numbered):
                for after in wanted.get(numbered, ()):
                    yield numbered, set(match), after

    def _was_there(self, change: Change, numbered: tuple[int, ...]) -> bool:
        earlier = change.matches(self._sides[1], False)
        return any(tuple(match[at] for at in self._after) == numbered for match in earlier)
