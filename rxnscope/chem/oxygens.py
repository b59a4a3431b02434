"""Which oxygen leaves in a condensation. Counting bonds cannot say, but the mechanism does."""

import numpy as np

from rxnscope.chem import crg
from rxnscope.chem.arrays import AROMATIC, DOUBLE, ELEMENT, ORDER
from rxnscope.chem.crg import BEFORE, CRG
from rxnscope.chem.mapped import MappedReaction

_CARBON, _NITROGEN, _OXYGEN = 6, 7, 8


def with_likeliest_oxygens(mapped: MappedReaction) -> MappedReaction:
    """Swaps an oxygen of the product for one that leaves, while that breaks easier bonds."""
    while True:
        graph, source, rows = mapped.graph, mapped.sources[mapped.main], mapped.rows
        changed = (graph.atoms[:, BEFORE, ELEMENT] == _OXYGEN) & (graph.flags & crg.CENTRE > 0)
        leaving = rows[(changed & (graph.flags & crg.IN_PRODUCT == 0))[: len(rows)]]
        staying = source[changed[graph.node_of] & (source >= 0)]
        options = [mapped, *(mapped.swapping(one, other) for one in staying for other in leaving)]
        options = [each for each in options if each.graph.made_or_broken <= graph.made_or_broken]
        if (best := min(options, key=lambda each: _effort(each.graph))) is mapped:
            return mapped
        mapped = best


def _effort(graph: CRG) -> float:
    elements, orders = graph.atoms[:, BEFORE, ELEMENT], graph.bonds[:, BEFORE, ORDER]
    oxidation = np.zeros(len(elements))
    for tip, other in (graph.ends.T, graph.ends.T[::-1]):
        np.add.at(oxidation, tip, np.where(elements[other] == _CARBON, 0, orders))
    effort = 0.3 * np.count_nonzero(graph.changes == crg.REORDERED)
    effort += np.count_nonzero(graph.changes == crg.FORMED)
    for edge in np.flatnonzero(graph.changes == crg.BROKEN):
        stem, oxygen = sorted(graph.ends[edge], key=lambda node: elements[node] == _OXYGEN)
        if elements[oxygen] != _OXYGEN or elements[stem] not in (_CARBON, _NITROGEN):
            effort += 0.9 if orders[edge] == DOUBLE else 0.4
        elif graph.atoms[stem, BEFORE, AROMATIC]:
            effort += 2.0
        elif oxidation[stem] >= 3:  # an acyl group keeps its carbonyl oxygen
            effort += 1.5 if orders[edge] == DOUBLE else 0.5
        elif elements[stem] == _NITROGEN:  # an oxime or hydroxylamine is the nucleophile
            effort += 2.0
        else:
            effort += 0.8 if orders[edge] == DOUBLE else 1.0
    # Only a carbon that loses a bond is inverted: that tells a Mitsunobu ester from Fischer's.
    untouched = np.setdiff1d(
        np.flatnonzero(graph.flags & crg.FLIPPED), graph.ends[graph.changes > 0]
    )
    return effort + 1.5 * len(untouched)
