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
    name: str | None = None


@dataclass(frozen=True)
class MoleculeAttention:
    smiles: str
    side: str  # "reactant" or "product"; each side's attention sums to 1
    attention: float


@dataclass(frozen=True)
class Classification(Result):
    """`name` and `probability` are of the finest level that the model is sure of."""

    superclass: str | None = None
    category: str | None = None
    class_: str | None = None
    name: str | None = None
    probability: float | None = None
    molecules: tuple[MoleculeAttention, ...] | None = None
