"""An HTE campaign: see what worked, fit a model, predict, and plan the next plate."""

from functools import lru_cache
from typing import Any

import streamlit as st

import rxnscope
from rxnscope.app import widgets
from rxnscope.app.views import collections, planning, upload, wells
from rxnscope.examples import PLATES
from rxnscope.pictures import markup, plates
from rxnscope.pipeline import Pipeline
from rxnscope.readers.formats import read_path
from rxnscope.readers.reading import AS_SAVED
from rxnscope.readers.table import Table
from rxnscope.results import YIELD_MODELS
from rxnscope.store.collection import opened
from rxnscope.store.folders import CAMPAIGNS, parts_of
from rxnscope.yields.campaign import Campaign, read_campaign
from rxnscope.yields.model import YieldModel
from rxnscope.yields.saving import load_campaign

_NEW = "A new file"
_TABS = ("What worked", "How far to trust it", "Predict", "Next plate", "On the map")


def page() -> None:
    st.session_state["page"] = "plates"
    saved = CAMPAIGNS.names()
    options = list(dict.fromkeys([_NEW, *saved, *PLATES]))
    top = st.container(horizontal=True, vertical_alignment="bottom")
    chosen = widgets.in_url("campaign", _NEW, widgets.one_of(options))
    name = top.selectbox("Campaign", options, width=320, **chosen)
    if name in saved:
        with top.popover("Remove"):
            if st.button("Delete this campaign and its model for good", type="primary"):
                CAMPAIGNS.remove(name)
                st.rerun()
        _fitted(name, load_campaign(name))
        return
    table = (
        _example(name) if name in PLATES else upload.table("A table with one well a row", "plate")
    )
    if table is None:
        examples = st.container(horizontal=True)
        for example in PLATES:
            examples.button(
                f"Try the {example}", on_click=st.query_params.update, args=({"campaign": example},)
            )
        return
    with st.expander("Columns and descriptors"):
        reading = upload.with_roles(table, "plate")
        own = upload.table("Your own descriptors, with a column of names to join by", "descriptors")
    campaign = read_campaign([table], reading, [own] if own else [])
    widgets.notice(" ".join(campaign.notes))
    row = st.container(horizontal=True, vertical_alignment="bottom")
    name = row.text_input(
        "Name", name if name in PLATES else upload.suggested_name(table), width=320
    )
    model = row.selectbox("Model", YIELD_MODELS, width=160)
    if row.button("Fit and validate", type="primary"):
        _fit(name.strip(), [table], model=model, descriptors=own or (), reading=reading)
    wells.show(campaign)


@lru_cache
def _example(name: str) -> Table:
    return read_path(PLATES[name], AS_SAVED)


def _fit(name: str, tables: list[Table], **settings: Any) -> None:
    with widgets.errors_shown():
        with st.spinner(
            "Fitting and validating: seconds for a plate, a minute for thousands of wells"
        ):
            rxnscope.fit_yields(name, tables, **settings)
        upload.clear("plate")
        upload.clear("results")
        st.query_params.update({"campaign": CAMPAIGNS.path(name).name, "view": _TABS[1]})
        st.rerun()


def _fitted(name: str, model: YieldModel) -> None:
    tab, folder = widgets.tabs("view", _TABS), CAMPAIGNS.find(name)
    if tab == _TABS[0]:
        widgets.notice(" ".join(model.campaign.notes))
        wells.show(model.campaign)
    elif tab == _TABS[1]:
        _trust(model.campaign, model)
    elif tab == _TABS[2]:
        planning.predict(model)
    elif tab == _TABS[3]:
        with widgets.errors_shown():
            planning.next_plate(model)
        _more_results(name, model)
    elif parts_of(folder):
        collections.show(opened(folder, Pipeline.shipped()), Pipeline.shipped())
    else:
        widgets.notice("A place on the map needs the structures of the reactants and the product.")


def _more_results(name: str, model: YieldModel) -> None:
    st.subheader("When the results are in")
    table = upload.table("The same plate, with its response filled in", "results")
    if table is not None and st.button("Add these wells and fit again", type="primary"):
        campaign, kind = model.campaign, model.validations[0].model.replace("blend", "auto")
        reading = rxnscope.Reading(roles=campaign.roles)
        own = [factor.descriptor_table() for factor in campaign.factors if factor.descriptors]
        _fit(
            name,
            [campaign.as_read(), table],
            model=kind,
            descriptors=own,
            replace=True,
            reading=reading,
        )


def _trust(campaign: Campaign, model: YieldModel) -> None:
    doubtful = "no skill" in model.verdict or "no better" in model.verdict
    widgets.notice(model.verdict, "warning" if doubtful else "info")
    trials = [*model.trials[1:], model.trials[0]]  # the sterner test comes first
    for column, trial in zip(st.columns(len(trials), gap="medium"), trials, strict=True):
        score = trial.scores
        title = score.split.replace("unseen:", "Unseen: ").replace("random", "Random wells")
        rows = [
            ("R²", score.r2, score.baseline_r2),
            (
                "Rank correlation within each",
                score.rank_correlation,
                score.baseline_rank_correlation,
            ),
            ("Best of the top three conditions", score.best_of_top3, score.best_of_usual3),
            ("Mean absolute error", score.mae, None),
            ("Share inside the 90% intervals", score.coverage, None),
        ]
        cells = [
            (a, f"{b:.3g}", "" if c is None else f"{c:.3g}") for a, b, c in rows if b is not None
        ]
        with column:
            st.html(markup.headline(title, f"{score.n:,} wells"))
            st.html(markup.table(("", "Model", "Baseline"), cells))
            widgets.chart(plates.parity(campaign, trial), f"parity-{score.split}")
    st.caption(
        "The baseline adds up the mean of each factor's level; its top three are the conditions "
        "that did best on the other substrates. Replicates stay on one side of every split."
    )
