"""A collection or a campaign on the map, beside its rows."""

import numpy as np
import streamlit as st

from rxnscope.app import url, widgets
from rxnscope.atlas.library import open_library
from rxnscope.atlas.novelty import VERDICTS
from rxnscope.atlas.shelf import inside
from rxnscope.pictures import collections, markup, palette
from rxnscope.pipeline import Pipeline
from rxnscope.store import study
from rxnscope.store.collection import Collection, lines_of

KEYS = ("by", "alone", "verdict", "page")  # in the URL, and of one collection
_ORDERS = _NOVEL, _UNSURE, _AS_GIVEN = ("Most novel", "Least sure atom maps", "As in the file")
_OWN = "your column: "


def show(collection: Collection, pipeline: Pipeline) -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        selected = _map(collection, pipeline)
    with right:
        _rows(collection, pipeline, selected)


def _map(collection: Collection, pipeline: Pipeline) -> np.ndarray | None:
    """Gives the ids that are selected on it, if any are."""
    top = st.container(horizontal=True, vertical_alignment="bottom")
    options = [*collections.COLOURINGS, *(_OWN + c for c in collection.given.column_names)]
    by = top.selectbox("Colour by", options, **url.choice("by", options))
    points, alone = collection.points, False
    if top.toggle("A map of its own", **url.switch("alone")):
        with widgets.errors_shown(), st.spinner("Laying it out"):
            points, alone = study.own_map(collection), True
    library = None if alone else open_library(pipeline.folder)
    figure = collections.coloured_map(
        collection, library, points, by.removeprefix(_OWN), _OWN in by
    )
    key = f"map-{collection.name}-{alone}"
    selection = st.plotly_chart(figure, key=key, on_select="rerun", config=palette.CONFIG).selection
    st.html('<p class="aside">Drag around a region to list its rows.</p>' + markup.MAP_KEY)
    ids = np.flatnonzero(collection.usable)
    if (outline := widgets.outline(selection)) is not None:
        return ids[inside(points[ids], outline)]
    return ids[np.isin(ids, clicked)] if (clicked := widgets.clicked(selection)) else None


def _rows(collection: Collection, pipeline: Pipeline, selected: np.ndarray | None) -> None:
    top = st.container(horizontal=True)
    order = top.selectbox("Order", _ORDERS, **url.choice("order", _ORDERS))
    chosen = url.choice("verdict", VERDICTS, None)
    verdict = top.selectbox("Verdict", VERDICTS, None, placeholder="Any", **chosen)
    if selected is None:
        ids = (
            np.flatnonzero(collection.usable) if order == _AS_GIVEN else study.distinct(collection)
        )
    else:
        ids = selected
    if verdict:
        ids = ids[collection.column("verdict")[ids] == verdict]
    if selected is not None:
        _selection(collection, ids)
    elif not len(ids):
        widgets.notice("No row has this verdict.")
    if order != _AS_GIVEN:
        ids = (study.most_novel if order == _NOVEL else study.least_sure)(collection, ids)
    cards = st.container()
    shown = ids[widgets.paged(len(ids), f"rows-{_ORDERS.index(order)}")]
    with cards:
        for record, mapped, above, below in collections.rows(collection, shown, pipeline):
            widgets.reaction_card(record, mapped, above, f"row-{record.id}", markup.facts(below))


def _selection(collection: Collection, ids: np.ndarray) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{len(ids):,} rows selected**")
        widgets.csv_download(
            "Download the selection",
            "selection.csv",
            lambda: lines_of(collection.annotated.take(ids)),
        )
