"""Using a fitted model: predictions, and the next plate."""

import numpy as np
import streamlit as st

from rxnscope import export
from rxnscope.app import url, widgets
from rxnscope.app.views import trust, upload
from rxnscope.pictures import markup, plates
from rxnscope.results import Prediction
from rxnscope.yields.model import YieldModel
from rxnscope.yields.planning import Plan, level_of, of_the_block, suggest

KEYS = ("level", "predict", "plan")  # in the URL
_SHOWN = 2000
_BEST, _ANY = "the best for the whole plate", "any"


def predict(model: YieldModel) -> None:
    campaign, factors = model.campaign, list(model.campaign.factors)
    codes = campaign.codes[np.nanargmax(campaign.y)].copy()
    answer = st.container()
    st.caption("Choose each factor's level, or type a new one: a name, SMILES, or NAME=SMILES.")
    row = st.container(horizontal=True)
    with widgets.errors_shown():
        for at in campaign.designed:
            factor, cell = factors[at], row.container(width=300, gap="xsmall")
            value = cell.selectbox(
                widgets.plain(factor.name),
                factor.labels,
                accept_new_options=True,
                **url.text(f"level-{at}", factor.labels[codes[at]]),
            )
            codes[at] = level_of(factors, factor.name, value, may_be_new=True)[1]
            if picture := plates.structure(factors[at].levels[codes[at]].smiles):
                cell.html(picture)
        (found,) = model.predictions(model.space(factors), codes[None])
        interval = f"90% interval {found.lower:.3g} to {found.upper:.3g}"
        title = f"Predicted {campaign.responses.measure}: {found.prediction:.3g}"
        answer.html(markup.headline(title, interval) + markup.facts({"Unseen": found.unseen}))
        if found.unseen:
            with answer:
                trust.verdict(model)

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
    top = st.container(horizontal=True, vertical_alignment="bottom")
    count = top.number_input("Wells", 1, 1536, width=140, **url.number("plan-wells", 24, 1, 1536))
    controls = top.number_input(
        "Of them, controls", 0, 96, width=140, **url.number("plan-controls", 2, 0, 96)
    )
    overall = top.toggle(
        "Seek the highest result, whatever the product", **url.switch("plan-overall")
    )
    with st.expander("Fix, exclude or add levels; choose from a list; allow for pending wells"):
        for at in campaign.designed:
            factor, row = campaign.factors[at], st.container(horizontal=True)
            name, options = factor.name, [_BEST] * of_the_block(factor) + [_ANY, *factor.labels]
            chosen = url.text(f"plan-fix-{at}", options[0])
            choice = row.selectbox(widgets.plain(name), options, accept_new_options=True, **chosen)
            vary += [name] * (choice == _ANY)
            fix |= {} if choice in (_BEST, _ANY) else {name: choice}
            chosen = url.choices(f"plan-exclude-{at}", factor.labels)
            barred = row.multiselect("Exclude", factor.labels, **chosen)
            chosen = url.choices(f"plan-add-{at}")
            new: list[str] = row.multiselect(
                "Add, as NAME=SMILES", [], accept_new_options=True, **chosen
            )
            exclude += [(name, each) for each in barred]
            add += [(name, each) for each in new]
        candidates = upload.table("Choose only from these wells", "plan-candidates")
        pending = upload.table("Wells that are still running", "plan-pending")
    with st.spinner("Choosing"):
        plan = Plan(count, fix, vary, exclude, add, controls, overall)
        plate = widgets.kept(suggest, model, plan, candidates, pending)
    if plate.notes:
        widgets.notice(" ".join(plate.notes))
    lines, columns = export.of_plate(plate.columns, plate.rows)
    with top:
        st.space("stretch")
        widgets.csv_download("Download the next plate", "next plate.csv", lambda: (lines, columns))
    varied = {name for factor in campaign.factors for name in factor.columns[:1]}
    shown = [c for c in plate.columns if c in varied]
    st.dataframe(lines, hide_index=True, column_order=["well", *plate.columns[-5:], *shown])
