"""The script that Streamlit runs: the frame around every page."""

import streamlit as st

from rxnscope.app.warming import wait_until_warm
from rxnscope.errors import RxnscopeError

st.set_page_config("rxnscope", "⌬", layout="wide")
with st.spinner("Opening the library"):
    wait_until_warm()
    from rxnscope.app import widgets
    from rxnscope.app.views import collections, explore, plates
    from rxnscope.pictures.markup import STYLE

st.html(STYLE)
st.session_state["pages"] = pages = [
    st.Page(explore.page, title="Explore", default=True),
    st.Page(collections.page, title="Collections", url_path="collections"),
    st.Page(plates.page, title="Plates", url_path="plates"),
]
try:
    st.navigation(pages, position="top").run()
except RxnscopeError as error:
    widgets.notice(str(error), "error")
