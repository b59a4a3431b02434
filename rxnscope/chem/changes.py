"""What a reaction changes, in words."""

from collections import Counter

import numpy as np
from rdkit import Chem

from rxnscope.chem import crg
from rxnscope.chem.arrays import CHARGE, ELEMENT, HYDROGENS, ISOTOPE, ORDER, PARITY
from rxnscope.chem.crg import AFTER, BEFORE, CRG

_TABLE = Chem.GetPeriodicTable()
_BOND_SIGNS = " –=≡:–"
_NAMES = {0: "wildcard", 1: "labelled hydrogen"}


def describe(graph: CRG) -> str:
    """Such as "C–N formed; C–Cl broken"."""
    phrases: list[tuple[int, str]] = []
    explained = set()
    for edge in np.flatnonzero(graph.changes):
        change, ends = graph.changes[edge], graph.ends[edge].tolist()
        explained.update(ends)
        first, second = sorted((_symbol(graph, end) for end in ends), key=lambda s: (s != "C", s))
        before, after = (
            f"aromatic {first}–{second}" if sign == ":" else f"{first}{sign}{second}"
            for sign in (_BOND_SIGNS[order] for order in graph.bonds[edge, :, ORDER])
        )
        phrase = {
            crg.FORMED: f"{after} formed",
            crg.BROKEN: f"{before} broken",
            crg.REORDERED: f"{before} becomes {after}",
            crg.ISOMERISED: f"{before} changes geometry",
        }[change]
        phrases.append((change, phrase))
    for node in np.flatnonzero(graph.flags & crg.CENTRE).tolist():
        before, after = graph.atoms[node].tolist()
        symbol, found = _symbol(graph, node), []
        if after[PARITY] == 2:
            found.append(f"stereocentre at {symbol} inverted")
        if node not in explained:
            if gained := after[HYDROGENS] - before[HYDROGENS]:
                found.append(f"{symbol} {'gains' if gained > 0 else 'loses'} {abs(gained)} H")
            if after[CHARGE] != before[CHARGE]:
                found.append(f"charge of {symbol} goes from {before[CHARGE]} to {after[CHARGE]}")
            if after[ISOTOPE] != before[ISOTOPE]:
                found.append(f"isotope of {symbol} changes")
        phrases += [(crg.ISOMERISED + 1, phrase) for phrase in found]
    counts = Counter(phrase for _, phrase in sorted(phrases))
    return "; ".join(f"{n} × {phrase}" if n > 1 else phrase for phrase, n in counts.items())


def unsourced(graph: CRG) -> str:
    """A sentence on the product's atoms that no input gives, or nothing."""
    missing = graph.atoms[graph.flags & crg.IN_REACTANT == 0, AFTER, ELEMENT].tolist()
    if not missing:
        return ""
    parts = [
        f"{n} {_NAMES.get(element) or _TABLE.GetElementName(element).lower()}"
        for element, n in sorted(Counter(missing).items())
    ]
    listed = " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
    verb = "atom has" if len(missing) == 1 else "atoms have"
    return f"In the product, {listed} {verb} no source among the reactants."


def _symbol(graph: CRG, node: int) -> str:
    element = int(graph.atoms[node, BEFORE, ELEMENT])
    if element == 1:
        return {2: "D", 3: "T"}.get(int(graph.atoms[node, :, ISOTOPE].max()), "H")
    return _TABLE.GetElementSymbol(element)
