"""A lab's own reactions: where they fall among public chemistry, and what in them is new."""

import numpy as np
import streamlit as st

import rxnscope
from rxnscope.app import url, widgets
from rxnscope.app.held import HeldFile, Stored
from rxnscope.app.views import placed, saved, upload
from rxnscope.atlas.library import open_library
from rxnscope.examples import example_notebook
from rxnscope.pictures import collections, markup
from rxnscope.pictures.report import report_of
from rxnscope.pipeline import Pipeline
from rxnscope.store import study
from rxnscope.store.collection import Collection, lines_of
from rxnscope.store.folders import COLLECTIONS

_FILE, _NAME = "file", "name"  # in the URL
_OF_ONE_COLLECTION = (_FILE, "row", *placed.KEYS)
_FORMATS = "CSV, TSV, XLSX, Parquet, SMILES, SURF, RXN, RDF or ORD"
_TABS = _MAP, _TABLE, _CLASSES, _REJECTED, _CORRECT = (
    "Map",
    "Table",
    "Classes",
    "Rejected",
    "Correct a row",
)
_SHOWN = 2000


def page() -> None:
    if (file := upload.current(_FILE)) and not file.stored:
        _add(file)
        return
    names, stored = rxnscope.list_collections(), file.stored if file else None
    # Choosing another collection drops the file from the URL, so any other name here is stale.
    if stored and stored.name in names and st.query_params.get(_NAME, stored.name) != stored.name:
        st.query_params[_NAME] = stored.name
    saved.warn_if_gone(COLLECTIONS, _NAME, names)
    if not names:
        _welcome()
        return
    # Remembered, or a collection that another tab adds could take this one's place.
    first = st.session_state.setdefault("first-collection", names[0])
    with (top := st.container(horizontal=True, vertical_alignment="bottom")):
        default = stored.name if stored else first
        name = saved.choose(COLLECTIONS, _NAME, names, default, _OF_ONE_COLLECTION)
        with st.popover("Add a file", icon=":material/add:"):
            upload.box(_FORMATS, _FILE)
        remove = saved.removal(COLLECTIONS, name)
    if remove:
        rxnscope.remove_collection(name)
        url.change({}, dropping=(_NAME, *_OF_ONE_COLLECTION))
        st.rerun()
    if stored:
        widgets.notice(stored.message)
    with st.spinner("Opening. After an upgrade of the models, the rows are embedded again."):
        collection = rxnscope.open_collection(name)
    pipeline = Pipeline.shipped()
    with top:
        st.space("stretch")
        _downloads(collection, pipeline)
    _show(collection, pipeline)


def _welcome() -> None:
    st.html(
        markup.welcome(
            "What is new in your notebook?",
            "Upload an ELN export. Every row is mapped, named and placed among the patent "
            "reactions, or rejected with its cause. Your results then count as precedent on the "
            "Explore page. Nothing leaves this machine.",
        )
    )
    upload.box(f"{_FORMATS}, with a column of reaction SMILES or one for each molecule", _FILE)
    if st.button("Try an example notebook"):
        with st.spinner("Mapping, naming and placing the reactions"):
            done = rxnscope.add_to_collection("Example notebook", example_notebook())
        url.change({_NAME: done.name}, dropping=(_FILE,))
        st.rerun()


def _add(file: HeldFile) -> None:
    table = upload.opened(file, _FILE)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = upload.name_for(table, _FILE, "Collection to make, or to add to")
        asked = st.button("Import", type="primary")
    outcome = st.container()
    reading = upload.with_roles(table, _FILE)
    if not asked:
        return

    def store() -> Stored:
        done = rxnscope.add_to_collection(name, table, reading=reading)
        return Stored(done.name, str(done))

    with outcome, widgets.errors_shown():
        with st.spinner(f"Mapping, naming and placing {len(table.rows):,} rows", show_time=True):
            stored = file.store_once(store)
        st.query_params.from_dict({_NAME: stored.name, _FILE: st.query_params[_FILE]})
        st.rerun()


def _downloads(collection: Collection, pipeline: Pipeline) -> None:
    name = collection.name
    widgets.csv_download("Annotated table", f"{name}.csv", lambda: lines_of(collection.annotated))
    widgets.download(
        "HTML report", f"{name}.html", lambda: report_of(collection, pipeline), "text/html"
    )


def _show(collection: Collection, pipeline: Pipeline) -> None:
    st.html(collections.summary(collection))
    rejected = int((~collection.usable).sum())
    tab = widgets.tabs("tab", _TABS, lambda t: f"{t} ({rejected:,})" if t == _REJECTED else t)
    if tab == _MAP:
        placed.show(collection, pipeline)
    elif tab == _TABLE:
        _table(collection)
    elif tab == _CLASSES:
        _classes(collection, pipeline)
    elif tab == _REJECTED:
        _rejected(collection, rejected)
    else:
        _correct(collection, pipeline)


def _table(collection: Collection) -> None:
    table = collection.annotated
    first = ["row", "status", "name", "verdict", "novelty", "duplicate_of", "changes"]
    own = table.column_names[-collection.given.num_columns :]
    order = [*first, *own, "confidence", "message", "mapped"]
    st.dataframe(table[:_SHOWN], hide_index=True, column_order=order, placeholder="")
    if len(table) > _SHOWN:
        st.caption(f"These are the first {_SHOWN:,} rows. The annotated table has them all.")


def _classes(collection: Collection, pipeline: Pipeline) -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        st.subheader("The commonest classes")
        widgets.chart(collections.class_counts(collection), "classes")
    with right:
        st.subheader("How close the patent precedents are")
        ranks = study.by_rank(collection, open_library(pipeline.folder))
        widgets.chart(collections.by_rank(ranks), "ranks")


def _rejected(collection: Collection, count: int) -> None:
    if not count:
        widgets.notice("No row was rejected.")
        return
    widgets.csv_download(
        "Download them, to fix and add again",
        "rejected.csv",
        lambda: lines_of(collection.rejected()),
    )
    st.html(collections.rejected(collection, widgets.paged(count, "rejected", 25)))


def _correct(collection: Collection, pipeline: Pipeline) -> None:
    chosen = url.number("row", 1, 1, len(collection))
    row = st.number_input("Row", 1, len(collection), width=160, **chosen)
    if collection.usable[row - 1]:
        for _, mapped, above, _ in collections.rows(collection, np.array([row - 1]), pipeline):
            st.html(markup.facts(above) + markup.reaction(mapped.shown, numbered=True))
    else:
        widgets.notice(collection.table["message"][row - 1].as_py(), "warning")
    now = collection.table["mapped"][row - 1].as_py() or collection.text_of(row)
    with st.form(f"correct-{collection.name}-{row}-{hash(now)}", border=False):
        reaction = (
            st.text_area("The reaction, with the atom map as it should be", now) or ""
        ).strip()
        product = st.text_input("Or just the right product").strip()
        buttons = st.container(horizontal=True)
        save = buttons.form_submit_button("Save", type="primary")
        undo = buttons.form_submit_button("Undo", disabled=row not in collection.corrections)
    if save or undo:
        given = {} if undo else {"product": product} if product else {"reaction": reaction}
        rxnscope.correct_row(collection.name, row, **given)
        st.rerun()
