"""The reaction's class, and the molecules and atoms that decided it."""

import streamlit as st

from rxnscope.app import widgets
from rxnscope.app.query import Query
from rxnscope.chem.changes import describe
from rxnscope.chem.drawing import molecules_svg
from rxnscope.chem.joining import joined
from rxnscope.classification import own
from rxnscope.classification.bars import Bar, bars_of
from rxnscope.classification.naming import Reasons, name_all, reasons
from rxnscope.classification.tree import LEVELS
from rxnscope.pictures import markup
from rxnscope.pictures.palette import tint
from rxnscope.pipeline import Pipeline

_SHIPPED = "Named reactions"


def show(query: Query) -> None:
    naming, level = query.naming, 0
    if saved := own.saved():
        options = [_SHIPPED, *saved]
        chosen = widgets.in_url("model", _SHIPPED, widgets.one_of(options))
        if (model := st.selectbox("Classes", options, **chosen)) != _SHIPPED:
            (naming,) = name_all(Pipeline.shipped(model=model).classifier, [query.mapped])
            st.html(markup.facts({"This model": naming.model.settings["report"]}))
    if len(naming.bars) > 1:
        chosen = widgets.in_url("level", LEVELS[-1], widgets.one_of(LEVELS))
        level = LEVELS.index(st.radio("Level", LEVELS, horizontal=True, **chosen))
    if naming.path:
        st.html(markup.headline(" › ".join(map(naming.model.name_of, naming.path))))
    else:
        widgets.notice(f"The class is unknown. What changes: {describe(query.mapped.graph)}.")
    st.html(markup.bars(("", name, odds) for name, odds in naming.ranked(level) if odds > 0.001))

    st.subheader("Which molecules decided it")
    st.caption("Bars are the attention that this prediction used. Darker atoms mattered more.")
    found, bars = reasons(naming, level), bars_of(query.mapped, naming, level)
    for side in ("reactant", "product"):
        rows = [(_picture(b, found), _label(b.smiles), b.attention) for b in bars if b.side == side]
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
            label = " + ".join(_label(molecule.smiles) for molecule in both)
            pairs.append((markup.drawing(molecules_svg(both), label, "small"), label, weight))
        st.html(markup.bars(pairs, "pair"))


def _label(smiles: str) -> str:
    names = joined(smiles.split("."))
    return names[0][0] if len(names) == 1 and names[0][0][0] != "[" else smiles


def _picture(bar: Bar, found: Reasons) -> str:
    weights = found.atoms[bar.side == "product"]
    tints = [
        {}
        if at is None
        else {row: tint(w) for row, w in enumerate(weights[at].tolist()) if w > 0.15}
        for at in bar.members
    ]
    return markup.drawing(molecules_svg(bar.molecules, tints), bar.smiles, "small")
