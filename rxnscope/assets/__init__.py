"""Where the shipped models and the library are, and whether they belong together."""

import hashlib
import json
import os
from collections.abc import Iterable
from pathlib import Path

from rxnscope.errors import StorageError

MAPPERS, ENCODER = ("mapper-quick.safetensors", "mapper-careful.safetensors"), "encoder.safetensors"
REACTIONS, INDEX, LAYOUT = "library.parquet", "library.faiss.zst", "layout.parquet"
CLASSIFIER, CLASSES = "classifier.safetensors", "classes.parquet"
FACTS, NOVELTY = "facts.parquet", "novelty.json"
BUILT_TOGETHER = (*MAPPERS, ENCODER, CLASSIFIER, REACTIONS, INDEX, LAYOUT, CLASSES, FACTS, NOVELTY)
MANIFEST = "manifest.json"
GRID = 4095  # map coordinates are stored as whole numbers up to this


def folder() -> Path:
    """The shipped folder, or the one that `RXNSCOPE_ASSETS` names."""
    return Path(os.environ.get("RXNSCOPE_ASSETS") or Path(__file__).parent).resolve()


def digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as cause:
        raise StorageError(
            f"{path} cannot be read ({cause.strerror}). Reinstall rxnscope."
        ) from None


def fingerprint(place: Path, names: Iterable[str]) -> str:
    """A short name for exactly these files."""
    return hashlib.sha256("".join(digest(place / name) for name in names).encode()).hexdigest()[:16]


def verify(place: Path) -> None:
    """An index searched with another encoder's vectors would answer, and be wrong."""
    try:
        recorded = json.loads((place / MANIFEST).read_text())["sha256"]
    except (OSError, ValueError, KeyError):
        raise StorageError(
            f"{place / MANIFEST} is missing or damaged. Reinstall rxnscope, or run rxnscope "
            "build-library if you have trained a model."
        ) from None
    for name in BUILT_TOGETHER:
        if digest(place / name) != recorded.get(name):
            raise StorageError(
                f"{place / name} is not the file that the library was built with. Reinstall "
                "rxnscope, or run rxnscope build-library if you have trained a model."
            )
