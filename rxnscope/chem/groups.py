"""Functional groups, from `groups.tsv`: which a reaction must spare, and which it might attack."""

from functools import cache
from typing import NamedTuple

from rdkit import Chem

from rxnscope.chem import crg
from rxnscope.chem.mapped import MappedReaction
from rxnscope.chem.patterns import Change
from rxnscope.chem.substructures import substructure
from rxnscope.chem.tables import read_table

_ALIKE_FROM = 2  # rounds of neighbours over which two unlisted sites must look the same


class Group(NamedTuple):
    bit: int
    name: str
    family: str  # groups that compete for the same reagents
    query: Chem.Mol


class Site(NamedTuple):
    name: str
    atoms: tuple[int, ...]  # of the condensed graph


@cache
def groups() -> list[Group]:
    return [
        Group(1 << at, row["name"], row["family"], substructure(row["smarts"]))
        for at, row in enumerate(read_table(__file__, "groups.tsv"))
    ]


def kept_groups(reactants: str, product: str) -> int:
    """The bits of the groups that are in the product and were already in a reactant.

    Only precedents of one centre are compared, and a centre that makes a group does not also
    consume one like it, so no atom map is needed.
    """
    before, after = Chem.MolFromSmiles(reactants), Chem.MolFromSmiles(product)
    if before is None or after is None:
        return 0
    return sum(
        group.bit
        for group in groups()
        if after.HasSubstructMatch(group.query) and before.HasSubstructMatch(group.query)
    )


def bystanders(mapped: MappedReaction) -> tuple[list[Group], list[Site]]:
    """The groups that come through outside the centre, and the sites that rival the centre."""
    change, flags = Change(mapped), mapped.graph.flags.tolist()
    spared: list[tuple[Group, tuple[int, ...]]] = []
    reacting = set()
    for group in groups():
        after = change.after.GetSubstructMatches(group.query)
        survivors = [{change.node_of[atom] for atom in match} for match in after]
        for match in change.before.GetSubstructMatches(group.query):
            if set(match) in survivors and not flags[match[0]] & crg.CENTRE:
                spared.append((group, match))
            elif set(match) not in survivors and any(flags[at] & crg.CENTRE for at in match[:2]):
                reacting.add(group.family)
    rivals = [Site(g.name, atoms) for g, atoms in spared if g.family and g.family in reacting]
    if not reacting - {""}:  # a C-H, say: any atom that looks like a changed one
        looks = [look for m in mapped.reactants for look in m.environments[:, _ALIKE_FROM].tolist()]
        changed = {look for at, look in enumerate(looks) if flags[at] & crg.CENTRE}
        alike = [at for at, look in enumerate(looks) if look in changed and flags[at] == crg.KEPT]
        rivals += [Site("like position", (at,)) for at in alike]
    return list({group.bit: group for group, _ in spared}.values()), rivals


def delivered(mapped: MappedReaction, smarts: str) -> bool:
    """Whether the product has this group at its centre, or on a bond that the reaction made."""
    graph = mapped.graph
    touched = set(graph.ends[graph.changes == crg.FORMED].ravel().tolist())
    matches = mapped.product.neutral().GetSubstructMatches(substructure(smarts), uniquify=False)
    return any(graph.node_of[match[0]] in touched for match in matches)
