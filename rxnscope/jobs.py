"""Each job for one chunk of rows. The command, the app and the library all run these."""

from collections.abc import Sequence

from rxnscope.chem.changes import describe
from rxnscope.chem.mapped import MappedReaction
from rxnscope.classification.bars import bars_of
from rxnscope.classification.tree import LEVELS
from rxnscope.embedding.focus import weighted
from rxnscope.errors import ReactionError
from rxnscope.pipeline import Pipeline
from rxnscope.readers.rows import Row
from rxnscope.results import (
    AtomMap,
    Classification,
    Embedding,
    MoleculeAttention,
    Neighbour,
    Status,
)

Outcome = MappedReaction | ReactionError
SEARCH_CHUNK = 10


def outcomes(pipeline: Pipeline, rows: Sequence[Row]) -> list[Outcome]:
    mapped = iter(pipeline.map([row.text for row in rows if not row.fault]))
    return [ReactionError(row.fault) if row.fault else next(mapped) for row in rows]


def verdict(row: Row, outcome: Outcome) -> tuple[int, Status, str]:
    """The three fields that start every result."""
    if isinstance(outcome, ReactionError):
        return row.number, "rejected", str(outcome)
    status: Status = "repaired" if outcome.repairs else "ok"
    return row.number, status, " ".join((*outcome.repairs, *outcome.remarks))


def map_rows(pipeline: Pipeline, rows: Sequence[Row]) -> list[AtomMap]:
    return [
        AtomMap(*verdict(row, each), each.smiles, round(each.confidence, 3), describe(each.graph))
        if isinstance(each, MappedReaction)
        else AtomMap(*verdict(row, each))
        for row, each in zip(rows, outcomes(pipeline, rows), strict=True)
    ]


def embed_rows(pipeline: Pipeline, focus: float, rows: Sequence[Row]) -> list[Embedding]:
    mapped = outcomes(pipeline, rows)
    vectors = pipeline.embed(mapped)
    if pipeline.encoder.recipe == "focus":
        vectors = weighted(vectors, focus)
    return [
        Embedding(*verdict(row, each), vector if isinstance(each, MappedReaction) else None)
        for row, each, vector in zip(rows, mapped, vectors, strict=True)
    ]


def classify_rows(pipeline: Pipeline, level: str, rows: Sequence[Row]) -> list[Classification]:
    mapped, found = outcomes(pipeline, rows), []
    for row, each, naming in zip(rows, mapped, pipeline.name(mapped), strict=True):
        number, status, message = verdict(row, each)
        if naming is None or not isinstance(each, MappedReaction):
            found.append(Classification(number, status, message))
            continue
        if not naming.path:
            message = f"{message} No class fits; the changes are: {describe(each.graph)}.".strip()
        bars = bars_of(each, naming, min(LEVELS.index(level), len(naming.bars) - 1))
        molecules = tuple(MoleculeAttention(b.smiles, b.side, round(b.attention, 4)) for b in bars)
        sure = naming.probability and round(naming.probability, 4)
        found.append(
            Classification(number, status, message, *naming.levels, naming.name, sure, molecules)
        )
    return found


def search_rows(
    pipeline: Pipeline, k: int, focus: float, kind: str | None, rows: Sequence[Row]
) -> list[Neighbour]:
    # FAISS and DuckDB are loaded only by the jobs that use them.
    from rxnscope.atlas.library import open_library
    from rxnscope.atlas.search import nearest

    mapped, found = outcomes(pipeline, rows), []
    for row, each, vector in zip(rows, mapped, pipeline.embed(mapped), strict=True):
        if not isinstance(each, MappedReaction):
            found.append(Neighbour(*verdict(row, each)))
            continue
        hits = nearest(open_library(pipeline.folder), pipeline, each, vector, k, focus, kind)
        found += [hit.as_result(verdict(row, each), rank) for rank, hit in enumerate(hits, 1)]
    return found
