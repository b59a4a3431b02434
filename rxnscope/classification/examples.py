"""Training examples for the classifier that uses the reaction centre."""

from collections.abc import Sequence

from rxnscope.chem import reagents
from rxnscope.chem.holdout import products_of
from rxnscope.chem.mapped import MapAll, MappedReaction
from rxnscope.classification import rules
from rxnscope.classification.batches import with_centre
from rxnscope.classification.training import Example


def prepared(mapped: MappedReaction, label: str, bare_label: str | None) -> Example:
    sides, small = with_centre(mapped), mapped.small_donors()
    bystanders = {member.molecule.smiles for member in sides.inputs if member.marks is None}
    partial = with_centre(mapped, small) if small and bare_label else None
    return Example(sides, label, bare_label, partial, frozenset(bystanders & reagents.solvents()))


def taught(map_all: MapAll, rows: Sequence[tuple[str, str]]) -> list[tuple[Example, set[str]]]:
    """From (reaction, label) pairs: each example with its products.

    The rules label a reaction that has no label of its own.
    """
    found = []
    for mapped, (_, label) in zip(map_all([text for text, _ in rows]), rows, strict=True):
        if isinstance(mapped, MappedReaction):
            whole, bare = rules.label(mapped), rules.label(mapped, reagents=False)
            # A given label that rests on the reagents cannot be kept once they are gone.
            if label and (whole == bare or whole != label):
                bare = label
            example = prepared(mapped, label or whole, bare)
            found.append((example, products_of(mapped.reaction)))
    return found
