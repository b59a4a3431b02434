"""What Streamlit serves: the pages, behind the guard."""

from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware

from rxnscope.app.guard import local_only

app = st.App(Path(__file__).with_name("main.py"), middleware=[Middleware(local_only)])
