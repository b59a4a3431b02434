"""A collection as one HTML file that needs nothing else, and asks no other host for anything."""

from html import escape

import numpy as np
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from rxnscope.atlas.library import open_library
from rxnscope.pictures import collections, markup
from rxnscope.pipeline import Pipeline
from rxnscope.store import study
from rxnscope.store.collection import Collection

_ROWS = 12
_POLICY = (
    "default-src 'none'; img-src data: blob:; style-src 'unsafe-inline'; "
    "script-src 'unsafe-inline' 'unsafe-eval'"
)


def report_of(collection: Collection, pipeline: Pipeline) -> str:
    library, ids = open_library(pipeline.folder), study.distinct(collection)

    def chart(figure: go.Figure) -> str:
        figure.update_layout(template="plotly_white", dragmode="zoom")
        return figure.to_html(
            full_html=False, include_plotlyjs=False, config={"displaylogo": False}
        )

    def cards(chosen: np.ndarray) -> str:
        return "".join(
            f'<div class="card">{markup.facts(above)}{markup.reaction(mapped)}'
            f"{markup.facts(below)}</div>"
            for _, mapped, above, below in collections.rows(collection, chosen[:_ROWS], pipeline)
        )

    placed = collections.coloured_map(collection, library, collection.points, "verdict", False)
    sections = {
        "Among patent reactions": markup.MAP_KEY + chart(placed),
        "Classes": chart(collections.class_counts(collection)),
        "How close the precedents are": chart(
            collections.by_rank(study.by_rank(collection, library))
        ),
        "Most novel": cards(study.most_novel(collection, ids)),
        "Least sure atom maps": cards(study.least_sure(collection, ids)),
        "Rejected rows": ""
        if collection.usable.all()
        else collections.rejected(collection, slice(100)),
    }
    body = "".join(f"<h2>{title}</h2>{content}" for title, content in sections.items() if content)
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        f"<title>{escape(collection.name)}</title><style>{markup.STYLE.read_text()}</style>"
        f'<script>{get_plotlyjs()}</script><body class="report"><h1>{escape(collection.name)}</h1>'
        f"{collections.summary(collection)}{body}</body></html>"
    )
