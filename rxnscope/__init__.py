"""Explore reaction space on your own machine. See docs/python.md."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from rxnscope.errors import InputError, ReactionError, RxnscopeError, StorageError
from rxnscope.results import AtomMap, Classification, Embedding, Neighbour

if TYPE_CHECKING:
    from rxnscope.api import classify, embed, graphs, map_reactions, search
    from rxnscope.readers.formats import Reading

__all__ = [
    "AtomMap",
    "Classification",
    "Embedding",
    "InputError",
    "Neighbour",
    "ReactionError",
    "Reading",
    "RxnscopeError",
    "StorageError",
    "classify",
    "embed",
    "graphs",
    "map_reactions",
    "search",
]


def __getattr__(name: str) -> Any:
    # torch and RDKit load on first use, so that `rxnscope --help` is instant.
    if name in __all__:
        return getattr(import_module("rxnscope.api"), name)
    raise AttributeError(f"module 'rxnscope' has no attribute {name!r}")
