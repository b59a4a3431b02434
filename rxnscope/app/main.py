"""The script that Streamlit runs: the frame around every page."""

from collections.abc import Callable
from importlib import import_module

import streamlit as st

from rxnscope.app.warming import wait_until_warm

st.set_page_config("rxnscope", "⌬", layout="wide")
with st.spinner("Opening the library"):
    wait_until_warm()
    from rxnscope.app import url, widgets
    from rxnscope.pictures.markup import LOGO, STYLE


def view(name: str) -> Callable[[], None]:
    """Imports a page when it is first opened, which spares the first result a second or two."""

    def page() -> None:
        url.resume(name)
        import_module(f"rxnscope.app.views.{name}").page()

    return page


st.html(STYLE)
st.logo(LOGO)
st.session_state["pages"] = pages = [
    st.Page(view("explore"), title="Explore", default=True),
    st.Page(view("collections"), title="Collections", url_path="collections"),
    st.Page(view("plates"), title="Plates", url_path="plates"),
]
with widgets.errors_shown():
    st.navigation(pages, position="top").run()
