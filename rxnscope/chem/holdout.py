"""Keeps test reactions out of training, by their products."""

import zlib
from collections.abc import Iterable

from rxnscope.chem.molecule import flat
from rxnscope.chem.parsing import readable_reactions
from rxnscope.chem.products import candidate_products
from rxnscope.chem.reaction import Reaction
from rxnscope.errors import ReactionError


def products_of(reaction: Reaction) -> set[str]:
    """Every output that could be the main product, neutral and without stereochemistry."""
    try:
        return {flat(reaction.outputs[at].molecule) for at in candidate_products(reaction)}
    except ReactionError:
        return set()


def frozen_products(texts: Iterable[str]) -> frozenset[str]:
    return frozenset().union(*map(products_of, readable_reactions(texts)))


def is_validation(product: str, one_in: int) -> bool:
    """Splits by product, so that no repeat of a training reaction is validated on."""
    return zlib.crc32(product.encode()) % one_in == 0
