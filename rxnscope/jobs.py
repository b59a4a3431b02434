"""Each job for one chunk of rows. The command, the app and the library all run these.

torch, FAISS and DuckDB are imported where they are used: a process that only hands chunks to its
workers needs none of them.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rxnscope.chem.mapped import MappedReaction
from rxnscope.chem.parsing import lone_molecule
from rxnscope.classification.tree import LEVELS
from rxnscope.embedding.focus import weighted
from rxnscope.outcomes import outcomes, usable, verdict
from rxnscope.pipeline import Pipeline
from rxnscope.readers.rows import Row
from rxnscope.results import (
    AtomMap,
    Classification,
    Conditions,
    Embedding,
    MoleculeAttention,
    Neighbour,
    Projection,
)

if TYPE_CHECKING:
    from rxnscope.atlas.filters import Filter

SEARCH_CHUNK = 10


def map_rows(pipeline: Pipeline, rows: Sequence[Row]) -> list[AtomMap]:
    return [
        AtomMap(*verdict(row, each), each.smiles, round(each.confidence, 3), each.changes)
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
    from rxnscope.classification.bars import bars_of
    from rxnscope.classification.familiarity import WARNING

    mapped, found = outcomes(pipeline, rows), []
    for row, each, naming in zip(rows, mapped, pipeline.name(mapped), strict=True):
        number, status, message = verdict(row, each)
        if naming is None or not isinstance(each, MappedReaction):
            found.append(Classification(number, status, message))
            continue
        if not naming.path:
            message = f"{message} No class fits; the changes are: {each.changes}.".strip()
        message = message if naming.familiar else f"{message} {WARNING}".strip()
        bars = bars_of(each, naming, min(LEVELS.index(level), len(naming.bars) - 1))
        molecules = tuple(MoleculeAttention(b.smiles, b.side, round(b.attention, 4)) for b in bars)
        sure = naming.probability and round(naming.probability, 4)
        found.append(
            Classification(number, status, message, *naming.levels, naming.name, sure, molecules)
        )
    return found


def search_rows(
    pipeline: Pipeline,
    k: int,
    focus: float,
    within: Sequence[str],
    wanted: "Filter",
    rows: Sequence[Row],
) -> list[Neighbour]:
    from rxnscope.atlas.library import open_soon
    from rxnscope.atlas.search import making, nearest
    from rxnscope.store.shelves import shelves

    open_soon(pipeline.folder)
    mapped, places, found = outcomes(pipeline, rows), shelves(within, pipeline), []
    for row, each, vector in zip(rows, mapped, pipeline.embed(mapped), strict=True):
        start = verdict(row, each)
        if isinstance(each, MappedReaction):
            hits = nearest(places, pipeline, each.product, vector, k, focus, wanted)
        elif not row.fault and (molecule := lone_molecule(row.text)):
            start = row.number, "ok", "This is a molecule; these reactions make it or its like."
            hits = making(places, pipeline, molecule, k, wanted)
        else:
            found.append(Neighbour(*start))
            continue
        none = Neighbour(*start[:2], f"{start[2]} No precedent passes the filters.".strip())
        found += [hit.as_result(start, rank) for rank, hit in enumerate(hits, 1)] or [none]
    return found


def project_rows(pipeline: Pipeline, rows: Sequence[Row]) -> list[Projection]:
    from rxnscope.atlas.library import open_soon
    from rxnscope.atlas.novelty import project

    open_soon(pipeline.folder)
    mapped = outcomes(pipeline, rows)
    good = list(usable(mapped).values())
    placed = iter(project(pipeline, good, pipeline.embed(good)))
    return [
        Projection(*verdict(row, each), *(next(placed) if isinstance(each, MappedReaction) else ()))
        for row, each in zip(rows, mapped, strict=True)
    ]


def conditions_rows(
    pipeline: Pipeline, k: int, within: Sequence[str], wanted: "Filter", rows: Sequence[Row]
) -> list[Conditions]:
    from rxnscope.atlas.library import open_soon
    from rxnscope.precedent.evidence import NO_MATCH, precedents
    from rxnscope.precedent.recipes import recipes
    from rxnscope.store.shelves import shelves

    open_soon(pipeline.folder)
    mapped, places, found = outcomes(pipeline, rows), shelves(within, pipeline), []
    for row, each, vector in zip(rows, mapped, pipeline.embed(mapped), strict=True):
        start = verdict(row, each)
        if not isinstance(each, MappedReaction):
            found.append(Conditions(*start))
            continue
        best = recipes(each, precedents(places, each, vector, wanted))[:k]
        lines = [recipe.as_result(start, rank) for rank, recipe in enumerate(best, 1)]
        found += lines or [Conditions(*start, match=NO_MATCH)]
    return found
