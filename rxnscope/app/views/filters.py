"""Where to look, and which precedents to keep."""

import streamlit as st

from rxnscope.app import widgets
from rxnscope.atlas.filters import Filter
from rxnscope.atlas.library import open_library
from rxnscope.atlas.shelf import LIBRARY, Shelf
from rxnscope.chem import reagents
from rxnscope.pipeline import Pipeline
from rxnscope.store.shelves import ALL, own_folders, shelves

_KEYS = ("class", "min_yield", "using", "avoiding", "reactant", "product")


def controls(pipeline: Pipeline, within: str) -> tuple[tuple[Shelf, ...], Filter]:
    active = sum(st.query_params.get(key, "") not in ("", "0") for key in _KEYS)
    names = open_library(pipeline.folder).names
    codes = sorted(names, key=lambda code: [part.zfill(2) for part in code.split(".")])
    known = sorted(reagents.by_own_name(), key=str.casefold)
    with st.popover(f"Filters ({active})" if active else "Filters", key="filters"):
        if own := list(dict.fromkeys(folder.name for folder in own_folders())):
            places = [LIBRARY, ALL, *own]
            where = widgets.in_url("in", within, widgets.one_of(places))
            within = st.selectbox("Look in", places, **where)
        class_ = st.selectbox(
            "Class",
            codes,
            None,
            format_func=lambda code: "\u2003" * code.count(".") + names[code],
            **widgets.in_url("class", None, widgets.one_of(codes)),
        )
        least = widgets.in_url("min_yield", 0, widgets.between(0, 100))
        min_yield = st.slider("Yield of at least, %", 0, 100, step=5, **least)
        using, avoiding = (
            st.multiselect(key.title(), known, **widgets.in_url(key, [], widgets.some_of(known)))
            for key in ("using", "avoiding")
        )
        reactant, product = (
            (st.text_input(f"SMARTS in the {key}", **widgets.in_url(key, "")) or "").strip()
            for key in ("reactant", "product")
        )
    wanted = Filter(class_, min_yield or None, using, avoiding, reactant, product)
    return tuple(shelves(within, pipeline)), wanted
