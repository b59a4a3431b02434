"""A lab's own reactions, kept by name."""

from rxnscope.pipeline import Pipeline
from rxnscope.pools import Workers
from rxnscope.readers.reading import AS_SAVED, Reading
from rxnscope.readers.rows import Source
from rxnscope.store import changes
from rxnscope.store.collection import Collection, opened
from rxnscope.store.folders import COLLECTIONS


def add_to_collection(
    name: str,
    reactions: Source,
    *,
    keep_map: bool = False,
    device: str | None = None,
    workers: Workers = None,
    reading: Reading = AS_SAVED,
) -> changes.Imported:
    """Maps, names and places the reactions, and stores them. An existing collection grows."""
    return changes.add(name, reactions, reading, Pipeline.shipped(device, keep_map), workers)


def open_collection(name: str, *, device: str | None = None) -> Collection:
    """Its `annotated` is an Arrow table, and its `query` runs SQL over that as `reactions`."""
    return opened(COLLECTIONS.find(name), Pipeline.shipped(device))


def list_collections() -> list[str]:
    return COLLECTIONS.names()


def remove_collection(name: str) -> None:
    COLLECTIONS.remove(name)


def correct_row(
    name: str, row: int, *, reaction: str | None = None, product: str | None = None
) -> None:
    """Replaces a row's product, or its whole reaction with any atom map kept as given.

    With neither, the correction is undone. The row as it was given is always kept.
    """
    changes.correct(name, row, Pipeline.shipped(), reaction, product)
