"""The reaction's class, and the molecules and atoms that decided it."""

import streamlit as st

from rxnscope.app import url, widgets
from rxnscope.app.query import Query
from rxnscope.chem.changes import describe
from rxnscope.chem.drawing import molecules_svg
from rxnscope.classification import own
from rxnscope.classification.bars import Bar, bars_of
from rxnscope.classification.naming import Reasons, name_all, reasons
from rxnscope.classification.tree import LEVELS
from rxnscope.pictures import markup
from rxnscope.pictures.palette import tint
from rxnscope.pipeline import Pipeline
from rxnscope.yields.factors import label_of

_SHIPPED = "Named reactions"


def show(query: Query) -> None:
    naming, level = query.naming, 0
    if saved := own.saved():
        options = [_SHIPPED, *saved]
        chosen = url.choice("model", options)
        if (model := st.selectbox("Classes", options, **chosen)) != _SHIPPED:
            (naming,) = name_all(Pipeline.shipped(model=model).classifier, [query.mapped])
            st.html(markup.facts({"This model": naming.model.settings["report"]}))
    if len(naming.bars) > 1:
        chosen = url.choice("level", LEVELS, LEVELS[-1])
        level = LEVELS.index(st.radio("Level", LEVELS, horizontal=True, **chosen))
    if naming.path:
        st.html(markup.headline(" › ".join(map(naming.model.name_of, naming.path))))
    else:
        widgets.notice(f"The class is unknown. What changes: {describe(query.mapped.graph)}.")
    likely = [(name, min(odds, 0.99)) for name, odds in naming.ranked(level) if odds >= 0.005]
    st.html(markup.bars(("", name, odds) for name, odds in likely))

    st.subheader("Which molecules decided it")
    st.caption("Bars are the attention that this prediction used. Darker atoms mattered more.")
    found, bars = reasons(naming, level), bars_of(query.mapped, naming, level)
    for side in ("reactant", "product"):
        rows = [
            (_picture(b, found), label_of(b.smiles), b.attention) for b in bars if b.side == side
        ]
        if side == "product":
            st.caption("The product side. A side of one molecule always has all its attention.")
        st.html(markup.bars(rows, "attention"))

    if found.pairs:
        st.subheader("Pairs")
        st.caption("The model also attends to pairs. Half of a pair's share is in each bar above.")
        molecules = [member.molecule for member in naming.sides.inputs]
        pairs = []
        for first, second, weight in found.pairs[:4]:
            both = [molecules[first], molecules[second]]
            label = " + ".join(label_of(molecule.smiles) for molecule in both)
            pairs.append((markup.drawing(molecules_svg(both), label, "small"), label, weight))
        st.html(markup.bars(pairs, "pair"))


def _picture(bar: Bar, found: Reasons) -> str:
    weights = found.atoms[bar.side == "product"]
    tints = [
        {}
        if at is None
        else {row: tint(w) for row, w in enumerate(weights[at].tolist()) if w > 0.15}
        for at in bar.members
    ]
    return markup.drawing(molecules_svg(bar.molecules, tints), bar.smiles, "small")
