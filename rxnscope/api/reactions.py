"""The functions that answer row by row. Each takes a reaction, a list of reactions, or a file."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from rxnscope import jobs
from rxnscope.api.running import run
from rxnscope.atlas.filters import EVERYTHING, Filter
from rxnscope.chem.features import batch_of
from rxnscope.classification.tree import LEVELS
from rxnscope.embedding.focus import DEFAULT_FOCUS, weights
from rxnscope.errors import InputError, ReactionError
from rxnscope.outcomes import outcomes
from rxnscope.pipeline import Pipeline
from rxnscope.pools import Workers
from rxnscope.readers.reading import AS_SAVED, Reading
from rxnscope.readers.rows import Row, Source, rows_of, table_from
from rxnscope.results import (
    AtomMap,
    Classification,
    Conditions,
    Embedding,
    Neighbour,
    Projection,
)

if TYPE_CHECKING:
    from torch_geometric.data import Batch


def map_reactions(
    reactions: Source,
    *,
    keep_map: bool = False,
    device: str | None = None,
    workers: Workers = None,
    reading: Reading = AS_SAVED,
) -> list[AtomMap]:
    """The atom map of each reaction, its confidence, and the bond changes in words."""
    job = partial(jobs.map_rows, Pipeline.shipped(device, keep_map))
    return run(job, _rows(reactions, reading), workers)


def embed(
    reactions: Source,
    *,
    focus: float = DEFAULT_FOCUS,
    keep_map: bool = False,
    device: str | None = None,
    workers: Workers = None,
    reading: Reading = AS_SAVED,
) -> list[Embedding]:
    """A unit vector for each reaction. The cosine of two is the similarity that search uses."""
    weights(focus)
    job = partial(jobs.embed_rows, Pipeline.shipped(device, keep_map), focus)
    return run(job, _rows(reactions, reading), workers)


def search(
    reactions: Source,
    *,
    k: int = 10,
    focus: float = DEFAULT_FOCUS,
    within: str | Sequence[str] = "library",
    only: Filter = EVERYTHING,
    keep_map: bool = False,
    device: str | None = None,
    workers: Workers = None,
    reading: Reading = AS_SAVED,
) -> list[Neighbour]:
    """The k nearest precedents of each reaction, best first.

    `within` is "library", "all", or names of collections. A molecule with no arrow gets the
    reactions that make it, or things like it.
    """
    job = partial(jobs.search_rows, Pipeline.shipped(device, keep_map), k, focus, within, only)
    return run(job, _rows(reactions, reading), workers, jobs.SEARCH_CHUNK)


def project(
    reactions: Source,
    *,
    keep_map: bool = False,
    device: str | None = None,
    workers: Workers = None,
    reading: Reading = AS_SAVED,
) -> list[Projection]:
    """Each reaction's place on the library's map, and how new it is."""
    job = partial(jobs.project_rows, Pipeline.shipped(device, keep_map))
    return run(job, _rows(reactions, reading), workers)


def conditions(
    reactions: Source,
    *,
    k: int = 5,
    within: str | Sequence[str] = "all",
    only: Filter = EVERYTHING,
    keep_map: bool = False,
    device: str | None = None,
    workers: Workers = None,
    reading: Reading = AS_SAVED,
) -> list[Conditions]:
    """The k best supported recipes for each reaction, from patents and the lab's own record."""
    if k < 1:
        raise InputError(f"The number of recipes is at least 1, not {k}.")
    job = partial(jobs.conditions_rows, Pipeline.shipped(device, keep_map), k, within, only)
    return run(job, _rows(reactions, reading), workers, jobs.SEARCH_CHUNK)


def classify(
    reactions: Source,
    *,
    model: str | None = None,
    level: str = "class",
    keep_map: bool = False,
    device: str | None = None,
    workers: Workers = None,
    reading: Reading = AS_SAVED,
) -> list[Classification]:
    """Each reaction's name, and each molecule's share of the attention at `level`.

    `model` names a classifier trained on your own labels.
    """
    if level not in LEVELS:
        raise InputError(f'The levels are {", ".join(LEVELS)}; "{level}" is not one.')
    job = partial(jobs.classify_rows, Pipeline.shipped(device, keep_map, model), level)
    return run(job, _rows(reactions, reading), workers)


def graphs(reactions: Source, *, keep_map: bool = False, reading: Reading = AS_SAVED) -> "Batch":
    """Condensed reaction graphs as a torch-geometric batch: `x`, `edge_index`, `edge_attr` and
    the mask `centre`. A batch has no place for a rejected row, so one raises `ReactionError`."""
    rows, found = _rows(reactions, reading), []
    mapped = outcomes(Pipeline.shipped(keep_map=keep_map), rows)
    for row, each in zip(rows, mapped, strict=True):
        if isinstance(each, ReactionError):
            raise ReactionError(f"Row {row.number}: {each}")
        found.append(each.graph)
    if not found:
        raise ReactionError("There is no reaction here.")
    return batch_of(found).to_geometric()


def _rows(reactions: Source, reading: Reading) -> list[Row]:
    return rows_of(table_from(reactions, reading), reading)
