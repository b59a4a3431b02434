"""What the embedding of one reaction depends on."""

import streamlit as st

from rxnscope.app.query import Query
from rxnscope.chem.drawing import tinted_reaction_svg
from rxnscope.embedding.perturbation import perturbation
from rxnscope.pictures import markup
from rxnscope.pictures.palette import tint


def show(query: Query, focus: float) -> None:
    found = perturbation(query.pipeline.encoder, query.mapped.graph, focus)
    st.caption("The darker an atom, the further the embedding moves when it alone is removed.")
    tints = {node: tint(w) for node, w in enumerate(found.atoms.tolist()) if w > 0.15}
    st.html(markup.drawing(tinted_reaction_svg(query.mapped, tints), "Atoms that matter", "large"))
    st.subheader("Similarity after a part is removed")
    st.caption(
        f"Each removal takes at most a quarter of the atoms. Mean of eight draws, at focus {focus}."
    )
    cosines = {
        "Full graph against centre removed": found.full_and_no_centre,
        "Full graph against side chains removed": found.full_and_no_side_chains,
        "Centre removed against side chains removed": found.no_centre_and_no_side_chains,
    }
    st.html(markup.bars(("", label, max(cosine, 0)) for label, cosine in cosines.items()))
