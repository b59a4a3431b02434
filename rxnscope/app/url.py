"""Ties widgets to the URL, so that a reload, a link or going back restores them.

Each function gives a widget's keyword arguments. A value that does not fit gives the default.
"""

from collections.abc import Sequence
from typing import Any

import streamlit as st

Arguments = dict[str, Any]


def text(key: str, default: str = "") -> Arguments:
    return _tied(key, st.query_params.get(key, default))


def switch(key: str, default: bool = False) -> Arguments:
    return _tied(key, st.query_params.get(key, str(default)) == "True")


def number(key: str, default: float, low: float, high: float) -> Arguments:
    try:
        value = type(default)(st.query_params[key])
    except (KeyError, ValueError):
        value = default
    return _tied(key, value if low <= value <= high else default)


def choice(key: str, options: Sequence[str], default: str | None = "") -> Arguments:
    """With no default, the first option."""
    if (value := st.query_params.get(key)) not in options:
        value = options[0] if default == "" else default
    return _tied(key, value)


def choices(key: str, options: Sequence[str] | None = None) -> Arguments:
    """With no options, any texts."""
    given = st.query_params.get_all(key)
    return _tied(key, [each for each in given if options is None or each in options])


def _tied(key: str, value: object) -> Arguments:
    st.session_state[key] = value

    def write() -> None:
        now = st.session_state[key]
        st.query_params[key] = now if isinstance(now, list) else "" if now is None else str(now)

    return {"key": key, "on_change": write}


def everything() -> dict[str, list[str]]:
    return {key: st.query_params.get_all(key) for key in st.query_params}


def change(to: dict[str, str], dropping: tuple[str, ...] = ()) -> None:
    """In one step of the browser's history. Drops the keys that start as any of `dropping`."""
    kept = {key: values for key, values in everything().items() if not key.startswith(dropping)}
    st.query_params.from_dict({**kept, **to})


def resume(page: str) -> None:
    """Streamlit empties the URL between pages. A page that is opened again is as it was left."""
    left = st.session_state.setdefault("left", {})
    if st.session_state.get("page") != page and not st.query_params and left.get(page):
        st.query_params.from_dict(left[page])
    st.session_state["page"], left[page] = page, everything()
