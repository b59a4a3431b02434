"""The script that Streamlit runs: the frame around every page."""

from pathlib import Path

import streamlit as st

from rxnscope.app.warming import wait_until_warm
from rxnscope.errors import RxnscopeError

st.set_page_config("rxnscope", "⌬", layout="wide")
st.html(Path(__file__).with_name("style.css"))
with st.spinner("Opening the library"):
    wait_until_warm()
    from rxnscope.app import widgets
    from rxnscope.app.views import explore

pages = [st.Page(explore.page, title="Explore", default=True)]
try:
    st.navigation(pages, position="top").run()
except RxnscopeError as error:
    widgets.notice(str(error), "error")
