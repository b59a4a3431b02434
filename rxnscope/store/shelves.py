"""The places to look in, by name."""

from collections.abc import Sequence
from pathlib import Path

from rxnscope.atlas.library import open_library
from rxnscope.atlas.shelf import LIBRARY, Shelf
from rxnscope.errors import InputError
from rxnscope.pipeline import Pipeline
from rxnscope.store.collection import opened
from rxnscope.store.folders import CAMPAIGNS, COLLECTIONS, parts_of

ALL = "all"


def own_folders() -> list[Path]:
    """Every collection, and every campaign whose wells are whole reactions."""
    folders = [kind.root / name for kind in (COLLECTIONS, CAMPAIGNS) for name in kind.names()]
    return [folder for folder in folders if parts_of(folder)]


def shelves(within: str | Sequence[str], pipeline: Pipeline) -> list[Shelf]:
    """From "library", "all", and names of collections or campaigns."""
    wanted = {name.casefold(): name for name in ([within] if isinstance(within, str) else within)}
    own = own_folders() if set(wanted) != {LIBRARY} else []
    for name in wanted.keys() - {LIBRARY, ALL} - {folder.name.casefold() for folder in own}:
        there = ", ".join([LIBRARY, ALL, *(folder.name for folder in own)])
        raise InputError(f'There is no collection "{wanted[name]}". Choose from: {there}.')
    found: list[Shelf] = [open_library(pipeline.folder)] if wanted.keys() & {LIBRARY, ALL} else []
    return found + [opened(f, pipeline) for f in own if wanted.keys() & {ALL, f.name.casefold()}]
