"""The commands that answer row by row."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from rxnscope import export
from rxnscope.classification.tree import LEVELS
from rxnscope.cli import options
from rxnscope.pools import Workers
from rxnscope.results import (
    AtomMap,
    Classification,
    Conditions,
    Embedding,
    Neighbour,
    Projection,
    Result,
)

if TYPE_CHECKING:
    from rxnscope.atlas.filters import Filter
    from rxnscope.readers.reading import Reading


def _row_command(name: str) -> Callable[[options.Command], click.Command]:
    def decorate(command: options.Command) -> click.Command:
        shared = (
            options.workers,
            options.device,
            options.keep_map,
            options.reading,
            options.output,
        )
        for add in (*shared, click.argument("source", metavar="INPUT")):
            command = add(command)
        return click.command(name)(command)

    return decorate


def _answer(
    job: Callable[..., Sequence[Result]],
    kind: type[Result],
    *settings: object,
    source: str,
    reading: "Reading",
    output: options.Output,
    device: str | None,
    keep_map: bool,
    workers: Workers,
    chunk: int | None = None,
    model: str | None = None,
) -> None:
    from rxnscope.api.running import stream
    from rxnscope.parallel import CHUNK
    from rxnscope.pipeline import Pipeline
    from rxnscope.readers.rows import rows_of, table_from
    from rxnscope.store.folders import store_state

    table = table_from(source, reading)
    rows = rows_of(table, reading)
    pipeline = Pipeline.shipped(device, keep_map, model)
    work: Any = partial(job, pipeline, *settings)
    state = kind, settings, keep_map, pipeline.version, store_state()
    counts: Counter[str] = Counter()

    def results() -> Iterator[Result]:
        last = 0
        for result in stream(work, kind, state, rows, workers, chunk or CHUNK):
            counts[result.status] += result.row > last
            last = result.row
            yield result

    carried = table.columns if output.carries(table.columns) else []
    output.write(*export.with_input(results(), kind, carried, table.rows))
    for note in table.notes:
        options.say(note)
    if len(rows) > 1:
        tally = ", ".join(f"{counts[each]:,} {each}" for each in ("ok", "repaired", "rejected"))
        options.say(f"{len(rows):,} rows: {tally}.")
    if counts["rejected"] == len(rows):
        raise SystemExit(1)


@_row_command("map")
def map_(**common: Any) -> None:
    """Map atoms, and say which bonds are made and broken."""
    from rxnscope import jobs

    _answer(jobs.map_rows, AtomMap, **common)


@_row_command("embed")
@options.focus
def embed(focus: float, **common: Any) -> None:
    """Give each reaction's embedding, a unit vector."""
    from rxnscope import jobs

    _answer(jobs.embed_rows, Embedding, focus, **common)


@_row_command("search")
@click.option("-k", default=10, type=click.IntRange(1, 1000), help="Neighbours a reaction.")
@options.focus
@options.within("library")
@options.filters
def search(k: int, focus: float, within: Sequence[str], only: "Filter", **common: Any) -> None:
    """Find each reaction's nearest precedents, or the reactions that make a molecule."""
    from rxnscope import jobs

    _answer(jobs.search_rows, Neighbour, k, focus, within, only, chunk=jobs.SEARCH_CHUNK, **common)


@_row_command("conditions")
@click.option("-k", default=5, type=click.IntRange(1, 1000), help="Recipes a reaction.")
@options.within("all")
@options.filters
def conditions(k: int, within: Sequence[str], only: "Filter", **common: Any) -> None:
    """Give the recipes that worked on substrates like these."""
    from rxnscope import jobs

    _answer(jobs.conditions_rows, Conditions, k, within, only, chunk=jobs.SEARCH_CHUNK, **common)


@_row_command("project")
def project(**common: Any) -> None:
    """Place each reaction on the library's map, and say how new it is."""
    from rxnscope import jobs

    _answer(jobs.project_rows, Projection, **common)


@_row_command("classify")
@click.option("--model", help="A classifier of your own, from `train classifier`.")
@click.option(
    "--level", type=click.Choice(LEVELS), default="class", help="Whose attention to give."
)
def classify(level: str, **common: Any) -> None:
    """Name each reaction, and show which molecules decided it."""
    from rxnscope import jobs

    _answer(jobs.classify_rows, Classification, level, **common)


COMMANDS = (map_, embed, search, classify, project, conditions)
