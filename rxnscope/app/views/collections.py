"""A lab's own reactions: where they fall among public chemistry, and what in them is new."""

import numpy as np
import streamlit as st

import rxnscope
from rxnscope.app import widgets
from rxnscope.app.views import upload
from rxnscope.atlas.library import open_library
from rxnscope.atlas.shelf import inside
from rxnscope.examples import example_notebook
from rxnscope.pictures import collections, markup, palette
from rxnscope.pictures.report import report_of
from rxnscope.pipeline import Pipeline
from rxnscope.store import study
from rxnscope.store.collection import Collection, lines_of

_ORDERS = ("Most novel", "Least sure atom maps", "As in the file")
_OWN = "your column: "


def page() -> None:
    st.session_state["page"] = "collections"
    names = rxnscope.list_collections()
    if message := st.session_state.pop("imported", None):
        widgets.notice(message)
    with st.expander("Add reactions from a file", expanded=not names), widgets.errors_shown():
        _add(names)
    if not names:
        return
    top = st.container(horizontal=True, vertical_alignment="bottom")
    chosen = widgets.in_url("name", names[0], widgets.one_of(names))
    name = top.selectbox("Collection", names, width=300, **chosen)
    with top.popover("Remove"):
        if st.button("Delete this collection for good", type="primary"):
            rxnscope.remove_collection(name)
            st.rerun()
    with st.spinner("Opening. After an upgrade of the models, the rows are embedded again."):
        collection = rxnscope.open_collection(name)
    pipeline = Pipeline.shipped()
    with top:
        _downloads(collection, pipeline)
    show(collection, pipeline)
    _rejected(collection)
    with st.expander("Correct a row's product or atom map"), widgets.errors_shown():
        _correct(collection)


def _add(names: list[str]) -> None:
    table = upload.table("CSV, TSV, XLSX, Parquet, SMILES, SURF, RXN, RDF or ORD", "collection")
    name, reading = "Example notebook", rxnscope.Reading()
    if table is not None:
        reading = upload.with_roles(table, "collection")
        name = st.text_input(
            "Name; an existing collection is added to", upload.suggested_name(table)
        )
        if not st.button("Import", type="primary"):
            return
    elif names or not st.button("Try an example notebook"):
        return
    with st.spinner("Mapping, naming and placing the reactions"):
        done = rxnscope.add_to_collection(
            name.strip(), table or example_notebook(), reading=reading
        )
    st.session_state["imported"], st.query_params["name"] = str(done), done.name
    upload.clear("collection")
    st.rerun()


def _downloads(collection: Collection, pipeline: Pipeline) -> None:
    name = collection.name
    widgets.csv_download("Annotated table", f"{name}.csv", lambda: lines_of(collection.annotated))
    st.download_button(
        "HTML report", lambda: report_of(collection, pipeline), f"{name}.html", "text/html",
        on_click="ignore",
    )  # fmt: skip


def show(collection: Collection, pipeline: Pipeline) -> None:
    library = open_library(pipeline.folder)
    st.html(collections.summary(collection))
    left, right = st.columns(2, gap="medium")
    with left:
        top = st.container(horizontal=True, vertical_alignment="bottom")
        options = [*collections.COLOURINGS, *(_OWN + c for c in collection.given.column_names)]
        by = top.selectbox(
            "Colour by", options, **widgets.in_url("by", options[0], widgets.one_of(options))
        )
        alone = top.toggle("A map of its own", disabled=len(study.distinct(collection)) < 5)
        with st.spinner("Laying it out"):
            points = study.own_map(collection) if alone else collection.points
        figure = collections.coloured_map(
            collection, None if alone else library, points, by.removeprefix(_OWN), _OWN in by
        )
        key = f"map-{collection.name}-{alone}"
        selection = st.plotly_chart(
            figure, key=key, on_select="rerun", config=palette.CONFIG
        ).selection
        st.html(markup.MAP_KEY)
    with right:
        ids, chosen = np.flatnonzero(collection.usable), True
        if (outline := widgets.outline(selection)) is not None:
            ids = ids[inside(points[ids], outline)]
        elif clicked := widgets.clicked(selection):
            ids = ids[np.isin(ids, clicked)]
        else:
            chosen = False
        _rows(collection, pipeline, ids, chosen)
    with left:
        st.subheader("Classes")
        widgets.chart(collections.class_counts(collection), "classes")
        st.subheader("How close the patent precedents are")
        widgets.chart(collections.by_rank(study.by_rank(collection, library)), "ranks")


def _rows(collection: Collection, pipeline: Pipeline, ids: np.ndarray, chosen: bool) -> None:
    order = widgets.tabs("order", _ORDERS)
    top, selected = st.container(horizontal=True, vertical_alignment="center"), ids
    top.markdown(
        f"**{len(ids):,} rows selected**" if chosen else "Drag around a region to list it."
    )
    if chosen:
        with top:
            widgets.csv_download(
                "Download the selection", "selection.csv",
                lambda: lines_of(collection.annotated.take(selected)),
            )  # fmt: skip
    if order != _ORDERS[2]:
        ids = ids if chosen else np.intersect1d(ids, study.distinct(collection))
        ids = (study.most_novel if order == _ORDERS[0] else study.least_sure)(collection, ids)
    shown = ids[widgets.paged(len(ids), f"rows-{order}")]
    for record, mapped, above, below in collections.rows(collection, shown, pipeline):
        widgets.reaction_card(record, mapped, above, f"row-{record.id}", markup.facts(below))


def _rejected(collection: Collection) -> None:
    if not len(ids := np.flatnonzero(~collection.usable)):
        return
    st.subheader(f"Rejected rows: {len(ids):,}")
    causes = collection.table["message"].take(ids[:20]).to_pylist()
    st.html(markup.table(("Row", "Cause"), zip(ids + 1, causes, strict=False)))
    widgets.csv_download(
        "Download them, to fix and add again",
        "rejected.csv",
        lambda: lines_of(collection.rejected()),
    )


def _correct(collection: Collection) -> None:
    row = st.number_input("Row", 1, len(collection), width=160)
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
