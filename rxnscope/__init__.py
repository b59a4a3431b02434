"""Explore reaction space on your own machine. See docs/python.md."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from rxnscope.errors import InputError, ReactionError, RxnscopeError, StorageError
from rxnscope.readers.reading import Reading
from rxnscope.results import (
    AtomMap,
    Classification,
    Conditions,
    Embedding,
    Evaluation,
    Neighbour,
    Prediction,
    Projection,
    Validation,
)

if TYPE_CHECKING:
    from rxnscope.api.campaigns import (
        evaluate_yields,
        fit_yields,
        predict_yields,
        suggest_plate,
    )
    from rxnscope.api.collections import (
        add_to_collection,
        correct_row,
        list_collections,
        open_collection,
        remove_collection,
    )
    from rxnscope.api.reactions import (
        classify,
        conditions,
        embed,
        graphs,
        map_reactions,
        project,
        search,
    )
    from rxnscope.atlas.filters import Filter
    from rxnscope.yields.planning import Plan

__all__ = [
    "AtomMap",
    "Classification",
    "Conditions",
    "Embedding",
    "Evaluation",
    "Filter",
    "InputError",
    "Neighbour",
    "Plan",
    "Prediction",
    "Projection",
    "ReactionError",
    "Reading",
    "RxnscopeError",
    "StorageError",
    "Validation",
    "add_to_collection",
    "classify",
    "conditions",
    "correct_row",
    "embed",
    "evaluate_yields",
    "fit_yields",
    "graphs",
    "list_collections",
    "map_reactions",
    "open_collection",
    "predict_yields",
    "project",
    "remove_collection",
    "search",
    "suggest_plate",
]


def __getattr__(name: str) -> Any:
    # torch and RDKit load on first use, so that `rxnscope --help` is instant.
    for home in ("reactions", "collections", "campaigns") if name in __all__ else ():
        if hasattr(module := import_module(f"rxnscope.api.{home}"), name):
            return getattr(module, name)
    raise AttributeError(f"module 'rxnscope' has no attribute {name!r}")
