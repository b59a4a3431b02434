"""What worked, with no model."""

import numpy as np
import streamlit as st

from rxnscope.app import url, widgets
from rxnscope.pictures import markup, palette, plates
from rxnscope.readers.rows import products_in
from rxnscope.yields import effects
from rxnscope.yields.campaign import Campaign
from rxnscope.yields.factors import SUBSTRATE
from rxnscope.yields.planning import targets
from rxnscope.yields.plates import Positions, positions

KEYS = ("plate", "factor", "down", "across", "every-level", "page")  # in the URL
_FEW_LEVELS, _MOST_LEVELS = 14, 60


def show(campaign: Campaign) -> None:
    left, right = st.columns([11, 9], gap="medium")
    with left:
        if found := positions(campaign):
            _plate(campaign, found)
        _crossed(campaign)
    with right:
        _effects(campaign)
        _best(campaign)


def _pick(campaign: Campaign, label: str, options: list[int]) -> int:
    names = {campaign.factors[at].name: at for at in options}
    return names[st.selectbox(label, list(names), **url.choice(label.lower(), list(names)))]


def _plate(campaign: Campaign, found: Positions) -> None:
    names = list(dict.fromkeys(found.plates))
    st.subheader("The wells")
    plate = names[0]
    if len(names) > 1:
        plate = st.selectbox("Plate", names, width=320, **url.choice("plate", names))
    figure = plates.heat_map(campaign, found, plate)
    chart = st.plotly_chart(
        figure,
        key=f"wells-{hash((campaign.table.name, plate))}",
        on_select="rerun",
        selection_mode="points",
        config=palette.QUIET,
    )
    for well in [at for at in widgets.clicked(chart.selection) if at < len(campaign.codes)][:1]:
        with st.container(key=f"well-{well}", border=True):
            _well(campaign, well)
        widgets.scroll_to(f"well-{well}")


def _well(campaign: Campaign, well: int) -> None:
    value, measure = campaign.responses.values[well], campaign.responses.measure
    result = "no result" if np.isnan(value) else f"{value:.3g}"
    st.html(markup.facts({"Row": well + 1, measure: result}))
    row = st.container(horizontal=True)
    for factor, code in zip(campaign.factors, campaign.codes[well], strict=True):
        row.html(plates.captioned(factor.name, factor.levels[code]), width=190)


def _crossed(campaign: Campaign) -> None:
    if len(campaign.designed) < 2:
        return
    st.subheader("One factor against another")
    order = sorted(campaign.designed, key=lambda at: -len(campaign.factors[at].levels))
    with st.container(horizontal=True):
        down = _pick(campaign, "Down", order)
        across = _pick(campaign, "Across", [at for at in order if at != down])
    widgets.chart(plates.crossed(campaign, down, across), "crossed")


def _effects(campaign: Campaign) -> None:
    if not campaign.designed:
        return
    st.subheader("What helped")
    order = sorted(campaign.designed, key=lambda at: "lig" not in campaign.factors[at].name.lower())
    at = _pick(campaign, "Factor", sorted(order, key=campaign.of_kind(SUBSTRATE).__contains__))
    factor, found = campaign.factors[at], effects.effects_of(campaign, at)[:_MOST_LEVELS]
    chart, label = st.container(), f"Show {len(found)}, not only the best {_FEW_LEVELS}"
    if len(found) > _FEW_LEVELS and not st.toggle(label, **url.switch("every-level")):
        found = found[:_FEW_LEVELS]
    with chart:
        widgets.chart(plates.ranked(factor, found), "effects")
    row = st.container(horizontal=True)
    for rank, effect in enumerate(found[:3], 1):
        if (level := factor.levels[effect.level]).smiles:
            row.html(plates.captioned(f"{rank}.", level), width=165)
    repeated, spread = effects.replicate_spread(campaign)
    deviation = f"{spread:.2g}" if repeated else None
    st.html(
        markup.facts({"Conditions run twice or more": repeated, "standard deviation": deviation})
    )


def _best(campaign: Campaign) -> None:
    products, substrates = products_in(campaign.table, campaign.roles), campaign.of_kind(SUBSTRATE)
    st.subheader(f"Best conditions for each {'product' if products else 'set of substrates'}")
    found = effects.best_conditions(campaign, targets(campaign))
    shown = [at for at in campaign.designed if products or at not in substrates]
    for best in found[widgets.paged(len(found), "best")]:
        well = best[0].well
        drawn = [campaign.factors[at].levels[campaign.codes[well, at]].smiles for at in substrates]
        picture = plates.structure(products[well] if products else ".".join(drawn))
        title = products[well] if products else campaign.label(well, substrates)
        rows = ((f"{e.mean:.3g}", e.repeats, campaign.label(e.well, shown)) for e in best)
        header = ("Mean", "Wells", "Conditions")
        st.html((picture or markup.facts({"For": title})) + markup.table(header, rows))
