"""An HTE campaign: see what worked, fit a model, predict, and plan the next plate."""

from functools import lru_cache
from typing import Any

import streamlit as st

import rxnscope
from rxnscope.app import url, widgets
from rxnscope.app.held import HeldFile, Stored
from rxnscope.app.views import placed, planning, saved, trust, upload, wells
from rxnscope.examples import PLATES
from rxnscope.pictures import collections, markup
from rxnscope.pipeline import Pipeline
from rxnscope.readers.formats import read_path
from rxnscope.readers.reading import AS_SAVED
from rxnscope.readers.table import Table
from rxnscope.results import YIELD_MODELS
from rxnscope.store.collection import opened
from rxnscope.store.folders import CAMPAIGNS, parts_of
from rxnscope.yields.campaign import read_campaign
from rxnscope.yields.model import YieldModel
from rxnscope.yields.saving import load_campaign

_NEW = "A new file"
_TABS = ("What worked", "How far to trust it", "Predict", "Next plate", "On the map")
_FILE, _EXAMPLE, _NAME = "file", "example", "campaign"  # in the URL
_OF_ONE_CAMPAIGN = (_EXAMPLE, "results", *wells.KEYS, *planning.KEYS, *placed.KEYS)


def page() -> None:
    file, names = upload.current(_FILE), CAMPAIGNS.names()
    options = list(dict.fromkeys([_NEW, *names, *PLATES]))
    saved.warn_if_gone(CAMPAIGNS, _NAME, options)
    with (top := st.container(horizontal=True, vertical_alignment="bottom")):
        default = file.stored.name if file and file.stored else _NEW
        name = saved.choose(CAMPAIGNS, _NAME, options, default, _OF_ONE_CAMPAIGN)
        remove = name in names and saved.removal(CAMPAIGNS, name)
    if remove:
        CAMPAIGNS.remove(name)
        url.change({}, dropping=(_NAME, *_OF_ONE_CAMPAIGN))
        st.rerun()
    if name in names:
        _fitted(name, load_campaign(name))
    elif name in PLATES:
        _unfitted(_example(name), None, name)
    elif file and not file.stored:
        with top:
            table = upload.opened(file, _FILE)
        _unfitted(table, file)
    else:
        if file and file.stored:
            widgets.notice(file.stored.message)
        _welcome()


def _welcome() -> None:
    st.html(
        markup.welcome(
            "What worked, and what should you run next?",
            "Upload a plate to see which reagents helped. Then fit a yield model, learn how far "
            "it can be trusted on a new substrate, and let it choose the next plate.",
        )
    )
    upload.box("One well a row, with a column for each component and one for the result", _FILE)
    examples = st.container(horizontal=True)
    for example in PLATES:
        examples.button(f"Try the {example}", on_click=url.change, args=({_NAME: example},))


def _unfitted(table: Table, file: HeldFile | None, name: str = "") -> None:
    key = _FILE if file else _EXAMPLE
    with st.expander("Columns and descriptors"):
        reading = upload.with_roles(table, key)
        label = "Your own descriptors, with a column of names to join by"
        own = upload.table(label, f"{key}-descriptors")
    campaign = widgets.kept(read_campaign, [table], reading, [own] if own else [])
    widgets.notice(" ".join(campaign.notes))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = upload.name_for(table, key, "Name", name)
        chosen = url.choice(f"{key}-model", YIELD_MODELS)
        model = st.selectbox("Model", YIELD_MODELS, width=160, **chosen)
        asked = st.button("Fit and validate", type="primary")
    if asked:
        _fit(name, [table], file, model=model, descriptors=own or (), reading=reading)
    wells.show(campaign)


@lru_cache
def _example(name: str) -> Table:
    return read_path(PLATES[name], AS_SAVED)


def _fit(name: str, tables: list[Table], file: HeldFile | None, **settings: Any) -> None:
    def store() -> Stored:
        rxnscope.fit_yields(name, tables, **settings)
        spelt = CAMPAIGNS.path(name).name
        return Stored(spelt, f'{tables[-1].name} is in the campaign "{spelt}".')

    with widgets.errors_shown():
        waiting = "Fitting and validating: seconds for a plate, a minute for thousands of wells"
        with st.spinner(waiting, show_time=True):
            stored = file.store_once(store) if file else store()
        st.query_params.from_dict({_NAME: stored.name, "view": _TABS[1]})
        st.rerun()


def _fitted(name: str, model: YieldModel) -> None:
    tab, folder = widgets.tabs("view", _TABS), CAMPAIGNS.find(name)
    if tab == _TABS[0]:
        widgets.notice(" ".join(model.campaign.notes))
        wells.show(model.campaign)
    elif tab == _TABS[1]:
        trust.show(model)
    elif tab == _TABS[2]:
        planning.predict(model)
    elif tab == _TABS[3]:
        with widgets.errors_shown():
            planning.next_plate(model)
        _more_results(name, model)
    elif parts_of(folder):
        collection = opened(folder, pipeline := Pipeline.shipped())
        st.html(collections.summary(collection))
        placed.show(collection, pipeline)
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
            upload.current("results"),
            model=kind,
            descriptors=own,
            replace=True,
            reading=reading,
        )
