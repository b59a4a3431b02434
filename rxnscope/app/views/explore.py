"""Paste a reaction; see its atom map, its name, its precedents and its place among them."""

from functools import lru_cache

import streamlit as st

from rxnscope.app import url, widgets
from rxnscope.app.query import Query, read_query
from rxnscope.app.views import conditions, filters, naming, why
from rxnscope.app.warming import EXAMPLE
from rxnscope.atlas.filters import Filter
from rxnscope.atlas.library import open_library
from rxnscope.atlas.novelty import FAR, KNOWN, Placed
from rxnscope.atlas.search import Hit, making, nearest
from rxnscope.atlas.shelf import LIBRARY, Record, Shelf
from rxnscope.chem.drawing import molecules_svg
from rxnscope.chem.joining import labels
from rxnscope.chem.mapped import UNSURE
from rxnscope.chem.molecule import Molecule
from rxnscope.chem.parsing import lone_molecule
from rxnscope.classification.familiarity import WARNING
from rxnscope.embedding.focus import DEFAULT_FOCUS
from rxnscope.outcomes import verdict
from rxnscope.pictures import maps, markup, palette
from rxnscope.pipeline import Pipeline
from rxnscope.readers.rows import Row
from rxnscope.store.shelves import ALL

_TABS = ("Precedents", "Conditions", "Class", "Why this embedding")


def page() -> None:
    text = st.text_input(
        "Paste a reaction as SMILES, with or without reagents and atom maps; or a molecule to make",
        placeholder=EXAMPLE,
        **url.text("q", EXAMPLE),
    )
    text = (text or "").strip() or EXAMPLE
    keep = url.switch("keep")
    pipeline = Pipeline.shipped(keep_map=st.session_state["keep"])
    if molecule := lone_molecule(text):
        _molecule(pipeline, molecule)
        return
    query = read_query(pipeline, text)
    _header(query, keep)

    left, right = st.columns([11, 9], gap="medium")
    shelves: tuple[Shelf, ...] = ()
    hits: list[Hit] = []
    with left, widgets.errors_shown():
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            tab = widgets.tabs("tab", _TABS)
            st.space("stretch")
            shelves, wanted = filters.controls(pipeline, ALL if tab == "Conditions" else LIBRARY)
        focus, k = _focus_and_count(shown=tab == "Precedents")
        hits = _hits(query, shelves, k, focus, wanted)
        if tab == "Precedents":
            _neighbours(hits, verdict(Row(1, ""), query.mapped))
        elif tab == "Conditions":
            conditions.show(query, shelves, wanted)
        elif tab == "Class":
            naming.show(query)
        else:
            why.show(query, focus)
    with right:
        _map(pipeline, query.placed, shelves, hits)


@lru_cache(maxsize=32)
def _hits(query: Query, shelves: tuple[Shelf], k: int, focus: float, wanted: Filter) -> list[Hit]:
    return nearest(shelves, query.pipeline, query.mapped.product, query.vector, k, focus, wanted)


def _focus_and_count(shown: bool) -> tuple[float, int]:
    focus = url.number("focus", DEFAULT_FOCUS, 0, 1)
    count = url.number("k", 10, 1, 100)
    if shown:
        left, right = st.columns([4, 1], vertical_alignment="bottom")
        left.slider("Same transformation ⟷ similar molecules", 0.0, 1.0, step=0.05, **focus)
        right.number_input("Show", 1, 100, **count)
    return st.session_state["focus"], st.session_state["k"]


def _header(query: Query, keep: url.Arguments) -> None:
    mapped, named, placed = query.mapped, query.naming, query.placed
    picture, words = st.columns([11, 9], gap="medium", vertical_alignment="center")
    with words:
        sure = "as you gave it" if mapped.confidence == 1 else f"{min(mapped.confidence, 0.99):.0%}"
        novelty = f"more novel than {min(placed.novelty, 99):.0f}% of patent reactions"
        others = ".".join(mapped.reagents)
        facts = {
            "Changes": mapped.changes,
            "Confidence in the atom map": sure,
            "Verdict": placed.verdict
            if placed.verdict == KNOWN
            else f"{placed.verdict}; {novelty}",
            "Reagents": ", ".join(filter(None, labels(others.split(".")))),
            "Note": mapped.reaction.note,
        }
        odds = f"{min(named.probability, 0.99):.0%} sure" if named.probability else ""
        title = named.name if named.path else "No known class fits"
        st.html(markup.headline(title, odds) + markup.facts(facts))
        with st.expander("Check or correct the atom map"):
            numbered = st.toggle("Number the atoms", **url.switch("numbered"))
            st.code(mapped.smiles, None, wrap_lines=True)
            st.caption(
                "Orange atoms change and blue ones leave. To correct the map, number the atoms "
                "that matter and paste the reaction again; the rest are filled in."
            )
            st.checkbox("Keep my map even if it needs far more bond changes", **keep)
    picture.html(markup.reaction(mapped.shown, "large", numbered))
    if mapped.repairs or mapped.remarks:
        widgets.notice(" ".join((*mapped.repairs, *mapped.remarks)))
    if not named.familiar:
        widgets.notice(WARNING)
    if mapped.confidence < UNSURE:
        widgets.notice("The atom map is unsure. Check it before you trust the results.", "warning")


def _molecule(pipeline: Pipeline, molecule: Molecule) -> None:
    left, right = st.columns([11, 9], gap="medium")
    with left:
        st.html(markup.drawing(molecules_svg([molecule]), molecule.smiles, "large"))
        with st.container(horizontal=True):
            shelves, wanted = filters.controls(pipeline, LIBRARY)
        hits = making(shelves, pipeline, molecule, 10, wanted)
        made = any(hit.mapped.product.parent == molecule.parent for hit in hits)
        widgets.notice(
            "This is a molecule. These reactions make it, or things like it."
            if made
            else "This is a molecule. Nothing here makes it; these make the things most like it."
        )
        _neighbours(hits, (1, "ok", ""))
    with right:
        _map(pipeline, None, shelves, hits)


def _neighbours(hits: list[Hit], start: tuple) -> None:
    if not hits:
        widgets.notice("No precedent passes the filters.")
    for rank, hit in enumerate(hits, 1):
        scores = {
            f"{rank}.": hit.record.name,
            "Similarity": f"{hit.similarity:.2f}",
        }
        likeness = f"{hit.tanimoto:.2f} product, {hit.scaffold_tanimoto:.2f} scaffold"
        below = markup.precedent(hit.record, {"Tanimoto": likeness})
        widgets.reaction_card(hit.record, hit.mapped, scores, f"hit-{rank}", below)
    results = [hit.as_result(start, rank) for rank, hit in enumerate(hits, 1)]
    widgets.results_download("Download these as CSV", "neighbours.csv", results)


@st.fragment
def _map(
    pipeline: Pipeline, placed: Placed | None, shelves: tuple[Shelf, ...], hits: list[Hit]
) -> None:
    library = open_library(pipeline.folder)
    top = st.container(horizontal=True, vertical_alignment="center", wrap=False)
    top.caption(
        f"{len(library):,} patent reactions, alike ones together. Click a point to see it; "
        "scroll to zoom."
    )
    # Streamlit ignores clicks while the lasso is in hand.
    lasso = top.toggle("Lasso a region", width=150, **url.switch("lasso"))
    coloured = top.toggle("Colour", width=100, **url.switch("colour", True))
    neighbours = [(_shelf_of(hit.record, shelves), hit.record.id) for hit in hits]
    star, far = ((placed.x, placed.y), placed.novelty >= FAR) if placed else (None, False)
    figure = maps.library_map(library, coloured, star, far, neighbours)
    figure.update_layout(dragmode="lasso" if lasso else "pan")
    chart = st.plotly_chart(figure, key=f"map-{lasso}", on_select="rerun", config=palette.CONFIG)
    ids = widgets.clicked(chart.selection)
    if (outline := widgets.outline(chart.selection)) is not None:
        ids = library.within(outline).tolist()
        st.markdown(f"**{len(ids):,} reactions in this region**")
    if ids:
        records = library.records(ids[widgets.paged(len(ids), "region")])
        widgets.record_cards(pipeline, records, "point")
        # On a laptop, the cards are below the window's edge.
        widgets.scroll_to(f"card-point-0-{records[0].id}")


def _shelf_of(record: Record, shelves: tuple[Shelf, ...]) -> Shelf:
    """A collection and a campaign can have the same name."""
    *first, last = (shelf for shelf in shelves if shelf.name == record.shelf)
    same = (s for s in first if record.id < len(s) and s.records([record.id]) == [record])
    return next(same, last)
