"""Pieces that several pages show."""

import io
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np
import streamlit as st

from rxnscope import export
from rxnscope.app import markup
from rxnscope.chem.drawing import reaction_svg
from rxnscope.chem.mapped import MappedReaction

_PAGE = 6


def notice(text: str, kind: str = "info") -> None:
    st.html(markup.notice(text, kind))


def in_url(key: str, default: Any, read: Callable[[str], Any] = str) -> dict[str, Any]:
    """Arguments that tie a widget to the URL, so a reload, a link or going back restores it."""
    try:
        st.session_state[key] = read(st.query_params[key])
    except (KeyError, ValueError):
        st.session_state[key] = default

    def write() -> None:
        st.query_params[key] = str(st.session_state[key])

    return {"key": key, "on_change": write}


def between(low: Any, high: Any) -> Callable[[str], Any]:
    def read(text: str) -> Any:
        if not low <= (value := type(low)(text)) <= high:
            raise ValueError(text)
        return value

    return read


@lru_cache(maxsize=256)
def drawn(mapped: MappedReaction, size: str = "", numbered: bool = False) -> str:
    return markup.drawing(reaction_svg(mapped, numbered), mapped.reaction.smiles, size)


def reaction_card(
    mapped: MappedReaction, smiles: str, headline: Mapping[str, object], key: str, **more: object
) -> None:
    """A drawn reaction with its facts, and the button that makes it the next query."""
    with st.container(border=True, key=f"card-{key}", gap="xsmall"):
        top = st.container(horizontal=True, vertical_alignment="center", wrap=False)
        top.html(markup.facts(headline))
        if top.button("Search from this", key=f"follow-{key}", type="tertiary", icon="➡️"):
            st.query_params["q"] = smiles
            st.rerun()
        st.html(drawn(mapped) + markup.facts(more))


def paged(count: int, key: str) -> slice:
    """Lets the user page through `count` items, and gives the part to show."""
    pages = -(-count // _PAGE)
    page = 1
    if pages > 1:
        page = st.number_input(f"Page, of {pages:,}", 1, pages, key=f"{key}-{count}", width=160)
    return slice((page - 1) * _PAGE, page * _PAGE)


def csv_download(
    label: str, name: str, lines: Callable[[], Iterable[export.Line]], columns: export.Columns
) -> None:
    def contents() -> bytes:
        text = io.StringIO()
        export.write_csv(lines(), columns, text)
        return text.getvalue().encode("utf-8-sig")  # the mark that Excel needs to read UTF-8

    st.download_button(label, contents, name, "text/csv", on_click="ignore", key=f"save-{name}")


def outline(selection: Mapping[str, Any]) -> np.ndarray | None:
    """The corners of a chart's lasso or box, if one is drawn."""
    if selection["lasso"]:
        return np.array([selection["lasso"][-1]["x"], selection["lasso"][-1]["y"]]).T
    if selection["box"]:
        (x1, x2), (y1, y2) = selection["box"][-1]["x"], selection["box"][-1]["y"]
        return np.array([(x1, y1), (x2, y1), (x2, y2), (x1, y2)])
    return None


def clicked(selection: Mapping[str, Any]) -> list[int]:
    ids = (point.get("customdata") for point in selection["points"])
    return list(dict.fromkeys(each for each in ids if each is not None))
