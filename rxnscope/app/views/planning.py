"""Using a fitted model: predictions, and the next plate."""

import numpy as np
import streamlit as st

from rxnscope import export
from rxnscope.app import widgets
from rxnscope.app.views import upload
from rxnscope.pictures import markup
from rxnscope.results import Prediction
from rxnscope.yields.model import YieldModel
from rxnscope.yields.planning import Plan, level_of, of_the_block, suggest

_SHOWN = 2000
_BEST, _ANY = "the best for the whole plate", "any"


def predict(model: YieldModel) -> None:
    campaign, factors = model.campaign, list(model.campaign.factors)
    codes = campaign.codes[np.nanargmax(campaign.y)].copy()
    st.caption("Choose each factor's level, or type a new one: a name, SMILES, or NAME=SMILES.")
    row = st.container(horizontal=True)
    with widgets.errors_shown():
        for at in campaign.designed:
            factor, label = factors[at], widgets.plain(factors[at].name)
            value = row.selectbox(
                label, factor.labels, int(codes[at]), accept_new_options=True, width=300
            )
            codes[at] = level_of(factors, factor.name, value, may_be_new=True)[1]
        (found,) = model.predictions(model.space(factors), codes[None])
        interval = f"90% interval {found.lower:.3g} to {found.upper:.3g}"
        title = f"Predicted {campaign.responses.measure}: {found.prediction:.3g}"
        st.html(markup.headline(title, interval) + markup.facts({"Unseen": found.unseen}))

    if (table := upload.table("Or a table of wells to predict", "predict")) is not None:
        lines, columns = export.with_input(
            model.predict(table), Prediction, table.columns, table.rows
        )
        listed = list(lines)
        widgets.csv_download(
            "Download the predictions", "predictions.csv", lambda: (listed, columns)
        )
        st.dataframe(listed[:_SHOWN], hide_index=True)


def next_plate(model: YieldModel) -> None:
    campaign, fix, vary = model.campaign, dict[str, str](), []
    exclude: list[tuple[str, str]] = []
    add: list[tuple[str, str]] = []
    row = st.container(horizontal=True, vertical_alignment="bottom")
    count = row.number_input("Wells", 1, 1536, 24, width=140)
    controls = row.number_input("Of them, controls", 0, 96, 2, width=140)
    overall = row.toggle("Seek the highest result, whatever the product")
    with st.expander("Fix, exclude or add levels; choose from a list; allow for pending wells"):
        for at in campaign.designed:
            factor, row = campaign.factors[at], st.container(horizontal=True)
            name, block = factor.name, [_BEST] * of_the_block(factor)
            choice = row.selectbox(
                widgets.plain(name), [*block, _ANY, *factor.labels], accept_new_options=True
            )
            vary += [name] * (choice == _ANY)
            fix |= {} if choice in (_BEST, _ANY) else {name: choice}
            barred = row.multiselect("Exclude", factor.labels, key=f"exclude-{name}")
            new = row.multiselect(
                "Add, as NAME=SMILES", [], accept_new_options=True, key=f"add-{name}"
            )
            exclude += [(name, each) for each in barred]
            add += [(name, each) for each in new]
        candidates = upload.table("Choose only from these wells", "candidates")
        pending = upload.table("Wells that are still running", "pending")
    with st.spinner("Choosing"):
        plate = suggest(
            model, Plan(count, fix, vary, exclude, add, controls, overall), candidates, pending
        )
    if plate.notes:
        widgets.notice(" ".join(plate.notes))
    lines, columns = export.of_plate(plate.columns, plate.rows)
    widgets.csv_download("Download the next plate", "next plate.csv", lambda: (lines, columns))
    varied = {name for factor in campaign.factors for name in factor.columns[:1]}
    shown = [c for c in plate.columns if c in varied]
    st.dataframe(lines, hide_index=True, column_order=["well", *plate.columns[-5:], *shown])
