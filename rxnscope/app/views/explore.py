"""Paste a reaction; see its map, its precedents and its place among them."""

from functools import lru_cache

import numpy as np
import streamlit as st

from rxnscope import export, jobs
from rxnscope.app import figures, markup, widgets
from rxnscope.app.warming import EXAMPLE
from rxnscope.atlas.library import Record, open_library
from rxnscope.atlas.search import Hit, nearest, position
from rxnscope.chem.changes import describe
from rxnscope.chem.mapped import UNSURE, MappedReaction
from rxnscope.embedding.focus import DEFAULT_FOCUS
from rxnscope.pipeline import Pipeline
from rxnscope.readers.rows import Row
from rxnscope.results import Neighbour


@lru_cache(maxsize=64)
def _read(pipeline: Pipeline, text: str) -> tuple[MappedReaction, np.ndarray]:
    mapped = pipeline.map_one(text)
    return mapped, pipeline.embed([mapped])[0]


@lru_cache(maxsize=32)
def _hits(pipeline: Pipeline, text: str, k: int, focus: float) -> list[Hit]:
    return nearest(open_library(pipeline.folder), pipeline, *_read(pipeline, text), k, focus)


def page() -> None:
    text = st.text_input(
        "Paste a reaction as SMILES: reactants>>product, with or without reagents and atom maps",
        placeholder=EXAMPLE,
        **widgets.in_url("q", EXAMPLE),
    )
    text = (text or "").strip() or EXAMPLE
    keep = widgets.in_url("keep", False, lambda value: value == "True")
    pipeline = Pipeline.shipped(keep_map=st.session_state["keep"])
    mapped, vector = _read(pipeline, text)
    _query(mapped, keep)

    left, right = st.columns([11, 9], gap="medium")
    with left:
        slider, count = st.columns([4, 1], vertical_alignment="bottom")
        focus = slider.slider(
            "Same transformation ⟷ similar molecules",
            0.0,
            1.0,
            step=0.05,
            **widgets.in_url("focus", DEFAULT_FOCUS, widgets.between(0.0, 1.0)),
        )
        k = count.number_input("Show", 1, 100, **widgets.in_url("k", 10, widgets.between(1, 100)))
        hits = _hits(pipeline, text, k, focus)
        _neighbours(mapped, hits)
    with right:
        _map(pipeline, vector, hits)


def _query(mapped: MappedReaction, keep: dict) -> None:
    picture, words = st.columns([11, 9], gap="medium", vertical_alignment="center")
    with words:
        sure = "as you gave it" if mapped.confidence == 1 else f"{min(mapped.confidence, 0.99):.0%}"
        st.html(markup.facts({"Changes": describe(mapped.graph)}))
        st.html(
            markup.facts(
                {
                    "Confidence in the atom map": sure,
                    "Reagents": ", ".join(mapped.reagents),
                    "Note": mapped.reaction.note,
                }
            )
        )
        with st.expander("Check or correct the atom map"):
            numbered = st.toggle("Number the atoms")
            st.code(mapped.smiles, None, wrap_lines=True)
            st.caption(
                "Orange atoms change and blue ones leave. To correct the map, number the atoms "
                "that matter and paste the reaction again; the rest are filled in."
            )
            st.checkbox("Keep my map even if it needs far more bond changes", **keep)
    picture.html(widgets.drawn(mapped, "large", numbered))
    if mapped.repairs or mapped.remarks:
        widgets.notice(" ".join((*mapped.repairs, *mapped.remarks)))
    if mapped.confidence < UNSURE:
        widgets.notice("The atom map is unsure. Check it before you trust the results.", "warning")


def _details(record: Record) -> dict[str, object]:
    return {
        "Yield": "not recorded" if record.yield_ is None else f"{record.yield_:.0f}%",
        "Reagents": ", ".join(dict.fromkeys(record.reagents.split("."))) or "none recorded",
        "Patent": record.patent,
    }


def _neighbours(query: MappedReaction, hits: list[Hit]) -> None:
    for rank, hit in enumerate(hits, 1):
        scores = {
            f"{rank}. Similarity": f"{hit.similarity:.2f}",
            "Product Tanimoto": f"{hit.tanimoto:.2f}",
            "Scaffold Tanimoto": f"{hit.scaffold_tanimoto:.2f}",
        }
        record = hit.record
        widgets.reaction_card(hit.mapped, record.smiles, scores, f"hit-{rank}", **_details(record))
    verdict = jobs.verdict(Row(1, ""), query)
    widgets.csv_download(
        "Download these as CSV",
        "neighbours.csv",
        lambda: [export.line_of(hit.as_result(verdict, rank)) for rank, hit in enumerate(hits, 1)],
        export.columns_of(Neighbour),
    )


@st.fragment
def _map(pipeline: Pipeline, vector: np.ndarray, hits: list[Hit]) -> None:
    library = open_library(pipeline.folder)
    figure = figures.library_map(
        library.points, position(library, vector), [hit.record.id for hit in hits]
    )
    st.caption(
        f"{len(library):,} patent reactions, alike ones together. Click a point to see it, "
        "drag around a region to list it, scroll to zoom."
    )
    chart = st.plotly_chart(figure, key="map", on_select="rerun", config=figures.CONFIG)
    if (outline := widgets.outline(chart.selection)) is not None:
        ids = library.within(outline)
        st.markdown(f"**{len(ids):,} reactions in this region**")
    else:
        ids = np.array(widgets.clicked(chart.selection), int)
    records = library.records(ids[widgets.paged(len(ids), "region")])
    for record, mapped in zip(records, pipeline.map([r.smiles for r in records]), strict=True):
        if isinstance(mapped, MappedReaction):
            headline = {"Changes": describe(mapped.graph)}
            key = f"point-{record.id}"
            widgets.reaction_card(mapped, record.smiles, headline, key, **_details(record))
