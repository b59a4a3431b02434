"""One file a page, or a tab of one. Not named `pages`, which Streamlit would run by itself."""
