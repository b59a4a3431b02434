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
    measure: str | None = None  # "yield", or what a lab's own figure is instead
    name: str | None = None
    reagents: str | None = None
    source: str | None = None


@dataclass(frozen=True)
class Projection(Result):
    """Each novelty is a percentile: 90 is further out than 90% of patent reactions."""

    x: float | None = None
    y: float | None = None
    novelty: float | None = None
    verdict: str | None = None
    transformation_novelty: float | None = None
    substrate_novelty: float | None = None


@dataclass(frozen=True)
class Conditions(Result):
    """`count` is of distinct substrates. With no close precedent, only `match` is filled."""

    rank: int | None = None
    recipe: str | None = None
    count: int | None = None
    median_yield: float | None = None
    match: str | None = None
    lowest_yield: float | None = None
    highest_yield: float | None = None
    inferred: int | None = None  # substrates whose records lacked a part of the recipe
    own_results: str | None = None  # the lab's, failures included
    example: str | None = None
    source: str | None = None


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


YIELD_MODELS = ("auto", "process", "forest", "network", "rxnclf", "gin")


@dataclass(frozen=True)
class Validation:
    """One way of holding wells out. The last four are means over the unseen substrates."""

    split: str  # "random" or "unseen:COLUMN"
    model: str
    n: int
    r2: float | None = None
    mae: float | None = None
    baseline_r2: float | None = None
    coverage: float | None = None  # of the 90% intervals
    rank_correlation: float | None = None
    baseline_rank_correlation: float | None = None
    best_of_top3: float | None = None  # among the model's top three conditions
    best_of_usual3: float | None = None  # among the three that did best on the other substrates


@dataclass(frozen=True)
class Evaluation:
    validations: tuple[Validation, ...]
    verdict: str
    notes: tuple[str, ...]  # how the file was read


@dataclass(frozen=True)
class Prediction(Result):
    """With a 90% interval. `unseen` names the components that no measured well had."""

    prediction: float | None = None
    lower: float | None = None
    upper: float | None = None
    unseen: str | None = None
