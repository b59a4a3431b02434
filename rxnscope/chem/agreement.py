"""Whether two atom maps of one reaction say the same thing."""

from collections import Counter

from rdkit import Chem

from rxnscope.chem.parsing import ARROW

_EQUIVALENT_OXYGENS = Chem.MolFromSmarts("[OX1,OX2H]~[$([CX3](=O)[OX1-,OX2H]),$([NX3+](=O)[O-])]")
_RESONANT = 9
_ROUNDS = 12


def signature(mapped: str) -> frozenset[tuple[int, int]] | None:
    """Equal for maps whose condensed graphs are isomorphic around the products' atoms.

    The graph holds every product atom and the leaving atoms bonded to one. The two oxygens of a
    carboxyl or nitro group count as equivalent. Isomorphism is by colour refinement. This reads
    the text with RDKit alone, so it can judge any mapper, ours included.
    """
    *before, after = ARROW.split(mapped.split(" ")[0])
    sides = [Chem.MolFromSmiles(text) for text in (".".join(filter(None, before)), after)]
    if None in sides:
        return None
    colours: dict[tuple[int, int], int] = {}
    orders: dict[frozenset[tuple[int, int]], list[float]] = {}
    node_with: dict[int, tuple[int, int]] = {}
    for side in (1, 0):
        mol, nodes = sides[side], []
        for atom in mol.GetAtoms():
            node, number = (side, atom.GetIdx()), atom.GetAtomMapNum()
            if number:
                node = node_with.setdefault(number, node) if side else node_with.pop(number, node)
            nodes.append(node)
            colours[node] = hash((colours.get(node, 0), atom.GetAtomicNum(), side))
        resonant = set(map(frozenset, mol.GetSubstructMatches(_EQUIVALENT_OXYGENS)))
        for bond in mol.GetBonds():
            ends = frozenset((bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()))
            pair = frozenset(nodes[end] for end in ends)
            if len(pair) == 2 and any(node[0] for node in pair):
                order = _RESONANT if ends in resonant else bond.GetBondTypeAsDouble()
                orders.setdefault(pair, [0, 0])[side] = order
    around: dict[tuple[int, int], list] = {node: [] for node in colours if node[0]}
    for (first, second), (old, new) in orders.items():
        around.setdefault(first, []).append((second, old, new))
        around.setdefault(second, []).append((first, old, new))
    for _ in range(_ROUNDS):
        colours = {
            node: hash((colours[node], *sorted((colours[n], a, b) for n, a, b in links)))
            for node, links in around.items()
        }
    return frozenset(Counter(colours.values()).items())
