"""A collection's figures and rows, as both its page and its report show them."""

from collections.abc import Iterator, Mapping
from html import escape
from typing import Any

import numpy as np
import plotly.graph_objects as go

from rxnscope.atlas.novelty import ANALOGUE, CHECK, FAR, KNOWN, NEW_SUBSTRATES, NEW_TRANSFORMATION
from rxnscope.atlas.search import remapped
from rxnscope.atlas.shelf import Record, Shelf
from rxnscope.chem.mapped import MappedReaction
from rxnscope.chem.parsing import shorten
from rxnscope.errors import InputError
from rxnscope.pictures import maps, markup, palette
from rxnscope.pipeline import Pipeline
from rxnscope.readers.values import quantities
from rxnscope.store import study
from rxnscope.store.collection import Collection

COLOURINGS = ("verdict", "superclass", "class", "novelty")
_MEANINGS = {
    KNOWN: "a patent has this very reaction",
    ANALOGUE: "patents have ones much like it",
    NEW_SUBSTRATES: "usual chemistry, unusual molecules",
    NEW_TRANSFORMATION: "few patents change these bonds",
    CHECK: "the atom map is unsure",
}


def summary(collection: Collection) -> str:
    statuses, verdicts = study.counts(collection, "status"), study.counts(collection, "verdict")
    repeats = len(collection) - collection.duplicate_of.null_count
    tiles = [(verdicts.get(n, 0), n, said, palette.VERDICTS[n]) for n, said in _MEANINGS.items()]
    tally = {each: f"{statuses.get(each, 0):,}" for each in ("ok", "repaired", "rejected")}
    more = {"Rows": f"{len(collection):,}", **tally, "repeats of an earlier row": f"{repeats:,}"}
    return markup.tiles(tiles) + markup.facts(more)


def coloured_map(
    collection: Collection, library: Shelf | None, points: np.ndarray, by: str, own_column: bool
) -> go.Figure:
    colours: Mapping[str, str] | None = None
    if own_column:
        cells = collection.given[by].fill_null("").to_pylist()
        try:
            numbers = quantities(cells, by)
        except InputError:
            numbers = None
        values = numbers.values if numbers else np.array(cells, object)
    elif by == "superclass":
        values, colours = maps.superclasses(collection)
    else:
        values = collection.column("name" if by == "class" else by)
        colours = palette.VERDICTS if by == "verdict" else None
    return maps.collection_map(
        library, points, collection.column("novelty") >= FAR, values, colours
    )


def class_counts(collection: Collection) -> go.Figure:
    counts = dict(list(study.counts(collection, "name").items())[:15])
    labels = [escape(shorten(name, 44)) for name in counts]
    sizes = list(counts.values())
    bars = go.Bar(x=sizes, y=labels, text=sizes, orientation="h", marker_color=palette.BLUE)
    axes = {
        "yaxis": {"autorange": "reversed", "automargin": True},
        "xaxis": {"title": "Rows", "showticklabels": False},
    }
    return go.Figure(bars, {"height": 130 + 22 * len(counts), "margin": palette.MARGIN, **axes})


def by_rank(found: study.ByRank) -> go.Figure:
    figure = go.Figure(
        layout={
            "height": 320,
            "margin": palette.MARGIN,
            "xaxis": {"title": "Rank among patent neighbours"},
            "yaxis": {"range": [0, 1.02], "automargin": True},
            "legend": {"orientation": "h", "y": 1.12},
        }
    )
    lines = ("Product Tanimoto", palette.BLUE), ("Share with the same class", palette.ORANGE)
    for values, (name, colour) in zip(found, lines, strict=True):
        figure.add_scatter(x=np.arange(1, len(values) + 1), y=values, name=name, line_color=colour)
    return figure


def rejected(collection: Collection, part: slice) -> str:
    ids = np.flatnonzero(~collection.usable)[part]
    lines = collection.table.select(["source", "text", "message"]).take(ids).to_pylist()
    cells = (
        (at + 1, line["source"] or "", shorten(line["text"], 60), line["message"])
        for at, line in zip(ids, lines, strict=True)
    )
    return markup.table(("Row", "Id", "As given", "Cause"), cells)


def rows(
    collection: Collection, ids: np.ndarray, pipeline: Pipeline
) -> Iterator[tuple[Record, MappedReaction, dict[str, Any], dict[str, Any]]]:
    """Each with the facts to show above and below its drawing."""
    for record, mapped in remapped(pipeline, collection.records(ids)):
        (line,) = collection.table[record.id : record.id + 1].to_pylist()
        first = collection.duplicate_of[record.id].as_py()
        above = {
            f"Row {record.id + 1}": record.name,
            "Verdict": line["verdict"],
        }
        below = markup.details(record) | {
            "Novelty": f"{line['novelty']:.0f} of 100",
            "Atom map": f"{line['confidence']:.0%} sure",
            "Source": record.source,
            "Repeats row": first,
            "Corrected": "yes" if record.id + 1 in collection.corrections else None,
            "Note": line["message"],
        }
        yield record, mapped, above, below
