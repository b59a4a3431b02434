"""What the public functions return. The command prints the same fields."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    import numpy as np

Status = Literal["ok", "repaired", "rejected"]


@dataclass(frozen=True)
class Result:
    """`row` counts the input's data rows from 1. A rejected row has None in every other field."""

    row: int
    status: Status
    message: str


@dataclass(frozen=True)
class AtomMap(Result):
    mapped: str | None = None
    confidence: float | None = None
    changes: str | None = None


@dataclass(frozen=True)
class Embedding(Result):
    embedding: "np.ndarray | None" = None


@dataclass(frozen=True)
class Neighbour(Result):
    rank: int | None = None
    reaction: str | None = None
    similarity: float | None = None
    tanimoto: float | None = None
    scaffold_tanimoto: float | None = None
    yield_: float | None = None
    source: str | None = None
