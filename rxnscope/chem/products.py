"""Which of a reaction's outputs could be its product."""

from functools import cache

from rxnscope.chem.molecule import read_molecule
from rxnscope.chem.reaction import Reaction
from rxnscope.errors import ReactionError

# Spent reagents, cleaved protecting groups and counter-ions. Size alone cannot tell them from the
# product: triphenylphosphine oxide outweighs most alkenes.
_BY_PRODUCTS = """
O=P(c1ccccc1)(c1ccccc1)c1ccccc1 S=P(c1ccccc1)(c1ccccc1)c1ccccc1 CCCCP(=O)(CCCC)CCCC CCOP(=O)(O)OCC
COP(=O)(O)OC O=P(O)(Oc1ccccc1)Oc1ccccc1 CN(C)P(=O)(N(C)C)N(C)C O=C(NC1CCCCC1)NC1CCCCC1
CC(C)NC(=O)NC(C)C CCNC(=O)NCCCN(C)C CN(C)C(=O)N(C)C On1nnc2ccccc21 On1nnc2cccnc21 O=C1CCC(=O)N1
O=C1CCC(=O)N1O O=c1[nH][nH]c(=O)c2ccccc12 CCOC(=O)NNC(=O)OCC CC(C)OC(=O)NNC(=O)OC(C)C
O=C(O)c1cccc(Cl)c1 O=C(O)c1ccccc1I Ic1ccccc1 c1c[nH]cn1 O=[N+]([O-])c1ccc(O)cc1
Oc1c(F)c(F)c(F)c(F)c1F C=C1c2ccccc2-c2ccccc21 OC(c1ccccc1)(c1ccccc1)c1ccccc1 CC(C)(C)OC(=O)O
CC1(C)OB(O)OC1(C)C CC1(C)OB(Cl)OC1(C)C CC1(C)OB(Br)OC1(C)C CC1(C)OB(I)OC1(C)C CC(C)(O)C(C)(C)O
CCCC[Sn](Cl)(CCCC)CCCC CCCC[Sn](Br)(CCCC)CCCC CCCC[Sn](I)(CCCC)CCCC C[Si](C)(C)O C[Si](C)(C)F
CC(C)(C)[Si](C)(C)O CC(C)(C)[Si](C)(C)F CC(C)(C)[Si](F)(c1ccccc1)c1ccccc1 O=C=O CO CCO CC(C)(C)O
C=C C=C(C)C CSC Cc1ccccc1 O=CO CC(=O)O O=C(O)C(F)(F)F CS(=O)(=O)O O=S(=O)(O)C(F)(F)F
Cc1ccc(S(=O)(=O)O)cc1 O=S(=O)(O)c1ccccc1 O=C(O)C(=O)O O=C(O)/C=C/C(=O)O O=C(O)/C=C\\C(=O)O
O=C(O)C(O)C(O)C(=O)O O=C(O)CC(O)(CC(=O)O)C(=O)O CCN(CC)CC CCN(C(C)C)C(C)C c1ccncc1
CCCC[N+](CCCC)(CCCC)CCCC C1CCC(NC2CCCCC2)CC1
"""


@cache
def _by_products() -> frozenset[str]:
    return frozenset(read_molecule(smiles).key for smiles in _BY_PRODUCTS.split())


def candidate_products(reaction: Reaction) -> list[int]:
    """The outputs of the most product-like kind: new, organic and no known by-product."""
    given = {species.molecule.key for species in reaction.inputs}
    best: dict[str, int] = {}
    best_kind = (False, False, False)
    for index, species in enumerate(reaction.outputs):
        molecule = species.molecule
        alone = len(reaction.outputs) == 1
        notable = alone or (molecule.is_organic and molecule.key not in _by_products())
        kind = (notable, molecule.key not in given, alone or molecule.is_organic)
        if kind > best_kind:
            best, best_kind = {}, kind
        if kind == best_kind:
            best.setdefault(molecule.key, index)
    if not best_kind[1]:
        raise ReactionError(
            "Nothing changes: the product, or its free acid or base, is among the reactants."
        )
    if len(best) == 1:
        return list(best.values())
    return sorted(best.values(), key=lambda at: reaction.outputs[at].molecule.parent)
