"""Pieces that several pages show."""

import io
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np
import streamlit as st

from rxnscope import export
from rxnscope.app import url
from rxnscope.atlas.search import remapped
from rxnscope.atlas.shelf import Record
from rxnscope.chem.mapped import MappedReaction
from rxnscope.errors import RxnscopeError
from rxnscope.pictures import markup, palette
from rxnscope.pipeline import Pipeline

Result = TypeVar("Result")
_DOWNLOAD = ":material/download:"


def notice(text: str, kind: str = "info") -> None:
    st.html(markup.notice(text, kind))


def plain(text: str) -> str:
    """A user's text as a widget's label, which Streamlit reads as Markdown."""
    # The word joiner stops an address from becoming a link, which escaping alone does not.
    return re.sub(r"[!-/:-@\[-`{-~]", lambda mark: f"\\{mark[0]}\u2060", " ".join(text.split()))


def kept(function: Callable[..., Result], *arguments: object) -> Result:
    """Spares a rerun the same call. For arguments that cannot be hashed, such as tables."""
    key = f"kept-{function.__qualname__}"
    if key not in st.session_state or st.session_state[key][0] != arguments:
        st.session_state[key] = arguments, function(*arguments)
    return st.session_state[key][1]


def tabs(key: str, names: Sequence[str], label: Callable[[str], str] = str) -> str:
    """Unlike `st.tabs`, only the chosen one is worked out, and the URL holds the choice."""
    chosen = st.segmented_control(
        "View",
        names,
        required=True,
        format_func=label,
        label_visibility="collapsed",
        **url.choice(key, names),
    )
    return chosen or names[0]


@contextmanager
def errors_shown() -> Iterator[None]:
    """Shows a chemist's error in place, and lets the rest of the page go on."""
    try:
        yield
    except RxnscopeError as error:
        notice(str(error), "error")


def reaction_card(
    record: Record, mapped: MappedReaction, above: Mapping[str, object], key: str, below: str = ""
) -> None:
    """A drawn reaction with its facts, and the button that makes it the next query."""
    with st.container(border=True, key=f"card-{key}", gap="xsmall"):
        top = st.container(horizontal=True, vertical_alignment="center", wrap=False)
        top.html(markup.facts(above))
        if top.button(
            "Search from this", f"follow-{key}", type="tertiary", icon=":material/search:"
        ):
            query = {"q": record.mapped or record.smiles}
            if st.session_state.get("page") != "explore":
                st.switch_page(st.session_state["pages"][0], query_params=query)
            st.query_params.update(query)
            st.rerun()
        st.html(markup.reaction(mapped) + (below or markup.precedent(record)))


def record_cards(pipeline: Pipeline, records: Sequence[Record], key: str) -> None:
    for at, (record, mapped) in enumerate(remapped(pipeline, records)):
        reaction_card(record, mapped, {"Class": record.name}, f"{key}-{at}-{record.id}")


def chart(figure: Any, key: str) -> None:
    st.plotly_chart(figure, key=key, config=palette.QUIET)


def paged(count: int, key: str, size: int = 6) -> slice:
    """Lets the user page through `count` items, and gives the part to show."""
    pages = -(-count // size)
    page = 1
    if pages > 1:
        page = st.pagination(pages, **url.number(f"page-{key}-{count}", 1, 1, pages))
    return slice((page - 1) * size, page * size)


def csv_download(
    label: str, name: str, made: Callable[[], tuple[Iterable[export.Line], export.Columns]]
) -> None:
    def contents() -> bytes:
        text = io.StringIO()
        export.write_csv(*made(), text)
        return text.getvalue().encode("utf-8-sig")  # the mark that Excel needs to read UTF-8

    download(label, name, contents, "text/csv")


def download(label: str, name: str, made: Callable[[], bytes | str], kind: str) -> None:
    st.download_button(label, made, name, kind, f"save-{label}", on_click="ignore", icon=_DOWNLOAD)


def scroll_to(key: str) -> None:
    """Brings the container with this key into view, once: a rerun leaves the script as it is."""
    target = f'document.querySelector(".st-key-{key}")'
    script = f'setTimeout(() => {target}?.scrollIntoView({{block: "nearest"}}), 200)'
    st.html(f"<script>{script}</script>", unsafe_allow_javascript=True)


def results_download(label: str, name: str, results: Sequence[object]) -> None:
    if results:
        columns = export.columns_of(type(results[0]))
        csv_download(label, name, lambda: (map(export.line_of, results), columns))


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
