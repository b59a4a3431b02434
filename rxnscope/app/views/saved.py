"""Choosing among saved collections or campaigns, and removing one."""

from collections.abc import Sequence

import streamlit as st

from rxnscope.app import url, widgets
from rxnscope.store.folders import Folders


def choose(
    folders: Folders, key: str, options: Sequence[str], default: str, own: tuple[str, ...]
) -> str:
    """`own` starts the URL's keys that belong to one choice, and must not pass to the next."""
    tied = url.choice(key, options, default if default in options else options[0])
    tied["on_change"] = lambda: url.change({key: st.session_state[key]}, dropping=own)
    return st.selectbox(folders.kind.title(), options, width=320, **tied)


def warn_if_gone(folders: Folders, key: str, options: Sequence[str]) -> None:
    if (name := st.query_params.get(key)) and name not in options:
        widgets.notice(f'There is no {folders.kind} "{name}". It may have been removed.', "warning")


def removal(folders: Folders, name: str) -> bool:
    """Whether it is asked for. The key has the name, so a stale tab cannot remove another."""
    with st.popover("Remove", icon=":material/delete:", key=f"removal-{name}"):
        label = f"Delete {widgets.plain(name)} for good"
        return st.button(label, f"remove-{folders.kind}-{name}", type="primary")
