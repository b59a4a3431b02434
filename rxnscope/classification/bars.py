"""Attention by substance, as the chemist wrote them: a salt's ions share one bar."""

from typing import NamedTuple

from rxnscope.chem.mapped import MappedReaction
from rxnscope.chem.molecule import Molecule
from rxnscope.chem.reaction import dotted, substances
from rxnscope.classification.naming import Naming


class Bar(NamedTuple):
    smiles: str
    side: str  # "reactant" or "product"
    attention: float
    molecules: list[Molecule]
    members: list[int | None]  # where each is among the model's molecules of this side


def bars_of(mapped: MappedReaction, naming: Naming, level: int) -> list[Bar]:
    """Each side's bars sum to 1, largest first. A by-product, unseen by the model, has 0."""
    found = []
    written = mapped.reaction.inputs, mapped.reaction.outputs
    for at, side in enumerate(("reactant", "product")):
        waiting = dict(enumerate(member.molecule.form for member in naming.sides[at]))
        bars: dict[str, Bar] = {}
        for group in substances(written[at]):
            members = []
            for species in group:
                place = next((k for k, s in waiting.items() if s == species.molecule.form), None)
                members.append(place)
                if place is not None:
                    del waiting[place]
            share = sum(float(naming.bars[level][at][m]) for m in members if m is not None)
            new = Bar(dotted(group), side, 0.0, [species.molecule for species in group], members)
            bar = bars.get(new.smiles, new)
            bars[bar.smiles] = bar._replace(attention=bar.attention + share)
        found += sorted(bars.values(), key=lambda bar: (-round(bar.attention, 4), bar.smiles))
    return found
