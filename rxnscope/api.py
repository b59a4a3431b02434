"""The public functions. Each takes a reaction, a list of reactions, or a file."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, TypeVar

from rxnscope import jobs
from rxnscope.chem.features import batch_of
from rxnscope.classification.tree import LEVELS
from rxnscope.embedding.focus import DEFAULT_FOCUS, weights
from rxnscope.errors import InputError, ReactionError
from rxnscope.parallel import CHUNK, in_chunks
from rxnscope.pipeline import Pipeline
from rxnscope.readers.formats import Reading
from rxnscope.readers.rows import Row, Source, rows_of, table_from
from rxnscope.results import AtomMap, Classification, Embedding, Neighbour, Result

if TYPE_CHECKING:
    from torch_geometric.data import Batch

R = TypeVar("R", bound=Result)
_AS_SAVED = Reading()


def map_reactions(
    reactions: Source,
    *,
    keep_map: bool = False,
    device: str | None = None,
    workers: int | None = None,
    reading: Reading = _AS_SAVED,
) -> list[AtomMap]:
    """The atom map of each reaction, its confidence, and the bond changes in words."""
    job = partial(jobs.map_rows, Pipeline.shipped(device, keep_map))
    return list(run(job, _rows(reactions, reading), workers))


def embed(
    reactions: Source,
    *,
    focus: float = DEFAULT_FOCUS,
    keep_map: bool = False,
    device: str | None = None,
    workers: int | None = None,
    reading: Reading = _AS_SAVED,
) -> list[Embedding]:
    """A unit vector for each reaction. The cosine of two is the similarity that search uses."""
    weights(focus)
    job = partial(jobs.embed_rows, Pipeline.shipped(device, keep_map), focus)
    return list(run(job, _rows(reactions, reading), workers))


def search(
    reactions: Source,
    *,
    k: int = 10,
    focus: float = DEFAULT_FOCUS,
    class_: str | None = None,
    keep_map: bool = False,
    device: str | None = None,
    workers: int | None = None,
    reading: Reading = _AS_SAVED,
) -> list[Neighbour]:
    """The k nearest precedents of each reaction, best first.

    `class_` keeps to one superclass, category or class, given by its code or its name.
    """
    job = partial(jobs.search_rows, Pipeline.shipped(device, keep_map), k, focus, class_)
    return list(run(job, _rows(reactions, reading), workers, jobs.SEARCH_CHUNK))


def classify(
    reactions: Source,
    *,
    model: str | None = None,
    level: str = "class",
    keep_map: bool = False,
    device: str | None = None,
    workers: int | None = None,
    reading: Reading = _AS_SAVED,
) -> list[Classification]:
    """Each reaction's name, and each molecule's share of the attention at `level`.

    `model` names a classifier trained on your own labels.
    """
    if level not in LEVELS:
        raise InputError(f'The levels are {", ".join(LEVELS)}; "{level}" is not one.')
    job = partial(jobs.classify_rows, Pipeline.shipped(device, keep_map, model), level)
    return list(run(job, _rows(reactions, reading), workers))


def graphs(reactions: Source, *, keep_map: bool = False, reading: Reading = _AS_SAVED) -> "Batch":
    """Condensed reaction graphs as a torch-geometric batch: `x`, `edge_index`, `edge_attr` and
    the mask `centre`. A batch has no place for a rejected row, so one raises `ReactionError`."""
    rows, found = _rows(reactions, reading), []
    mapped = jobs.outcomes(Pipeline.shipped(keep_map=keep_map), rows)
    for row, each in zip(rows, mapped, strict=True):
        if isinstance(each, ReactionError):
            raise ReactionError(f"Row {row.number}: {each}")
        found.append(each.graph)
    if not found:
        raise ReactionError("There is no reaction here.")
    return batch_of(found).to_geometric()


def run(
    job: Callable[[Sequence[Row]], list[R]],
    rows: Sequence[Row],
    workers: int | None,
    chunk: int = CHUNK,
) -> Iterator[R]:
    chunks = in_chunks(job, rows, progress="Reactions", workers=workers, chunk=chunk)
    return chain.from_iterable(chunks)


def _rows(reactions: Source, reading: Reading) -> list[Row]:
    return rows_of(table_from(reactions, reading), reading)
