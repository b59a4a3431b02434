"""What becomes of each row: a mapped reaction, or the reason why there is none."""

from collections.abc import Sequence

from rxnscope.chem.mapped import MappedReaction
from rxnscope.errors import ReactionError
from rxnscope.pipeline import Pipeline
from rxnscope.readers.rows import Row
from rxnscope.results import Status

Outcome = MappedReaction | ReactionError


def outcomes(pipeline: Pipeline, rows: Sequence[Row]) -> list[Outcome]:
    mapped = iter(pipeline.map([row.text for row in rows if not row.fault]))
    return [ReactionError(row.fault) if row.fault else next(mapped) for row in rows]


def crashing(row: Row) -> Row:
    """What stands in for a row that kills its worker."""
    return row._replace(fault="This reaction crashes the program that reads it.")


def verdict(row: Row, outcome: Outcome) -> tuple[int, Status, str]:
    """The three fields that start every result."""
    if isinstance(outcome, ReactionError):
        return row.number, "rejected", f"{outcome} {row.repair}".strip()
    status: Status = "repaired" if outcome.repairs or row.repair else "ok"
    return row.number, status, " ".join((row.repair, *outcome.repairs, *outcome.remarks)).strip()


def usable(results: Sequence[Outcome]) -> dict[int, MappedReaction]:
    return {at: each for at, each in enumerate(results) if isinstance(each, MappedReaction)}
