"""Where to look, and which precedents to keep."""

import streamlit as st

from rxnscope.app import url
from rxnscope.atlas.filters import Filter
from rxnscope.atlas.library import open_library
from rxnscope.atlas.shelf import LIBRARY, Shelf
from rxnscope.chem import reagents
from rxnscope.pipeline import Pipeline
from rxnscope.store.shelves import ALL, own_folders, shelves

_KEYS = ("class", "min_yield", "using", "avoiding", "reactant", "product")
_PLACES = {LIBRARY: "In patents", ALL: "Everywhere"}


def controls(pipeline: Pipeline, within: str) -> tuple[tuple[Shelf, ...], Filter]:
    if own := list(dict.fromkeys(folder.name for folder in own_folders())):
        places = [*_PLACES, *own]
        within = st.selectbox(
            "Look in",
            places,
            format_func=lambda place: _PLACES.get(place, f"In {place}"),
            label_visibility="collapsed",
            width=140,
            **url.choice("in", places, within),
        )
    active = sum(st.query_params.get(key, "") not in ("", "0") for key in _KEYS)
    label = f"Filters ({active})" if active else "Filters"
    with st.popover(label, key="filters", type="primary" if active else "secondary"):
        wanted = _filter(pipeline)
        st.button("Clear the filters", disabled=not active, on_click=url.change, args=({}, _KEYS))
    return tuple(shelves(within, pipeline)), wanted


def _filter(pipeline: Pipeline) -> Filter:
    names = open_library(pipeline.folder).names
    codes = sorted(names, key=lambda code: [part.zfill(2) for part in code.split(".")])
    known = sorted(reagents.by_own_name(), key=str.casefold)
    left, right = st.container(width=600).columns(2)
    class_ = left.selectbox(
        "Class",
        codes,
        None,
        format_func=lambda code: "\u2003" * code.count(".") + names[code],
        placeholder="Any",
        **url.choice("class", codes, None),
    )
    least = url.number("min_yield", 0, 0, 100)
    min_yield = right.slider("Yield of at least, %", 0, 100, step=5, **least)
    using, avoiding = (
        side.multiselect(f"{key.title()} these reagents", known, **url.choices(key, known))
        for side, key in ((left, "using"), (right, "avoiding"))
    )
    reactant, product = (
        (side.text_input(f"SMARTS in the {key}", **url.text(key)) or "").strip()
        for side, key in ((left, "reactant"), (right, "product"))
    )
    return Filter(class_, min_yield or None, using, avoiding, reactant, product)
