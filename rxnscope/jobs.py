"""Each job for one chunk of rows. The command, the app and the library all run these."""

from collections.abc import Sequence

from rxnscope.chem.changes import describe
from rxnscope.chem.mapped import MappedReaction
from rxnscope.embedding.focus import weighted
from rxnscope.errors import ReactionError
from rxnscope.pipeline import Pipeline
from rxnscope.readers.rows import Row
from rxnscope.results import AtomMap, Embedding, Neighbour, Status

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


def search_rows(pipeline: Pipeline, k: int, focus: float, rows: Sequence[Row]) -> list[Neighbour]:
    # FAISS and DuckDB are loaded only by the jobs that use them.
    from rxnscope.atlas.library import open_library
    from rxnscope.atlas.search import nearest

    mapped, found = outcomes(pipeline, rows), []
    for row, each, vector in zip(rows, mapped, pipeline.embed(mapped), strict=True):
        if not isinstance(each, MappedReaction):
            found.append(Neighbour(*verdict(row, each)))
            continue
        hits = nearest(open_library(pipeline.folder), pipeline, each, vector, k, focus)
        found += [hit.as_result(verdict(row, each), rank) for rank, hit in enumerate(hits, 1)]
    return found
