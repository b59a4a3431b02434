"""How a yield model did on wells that it had not seen."""

import streamlit as st

from rxnscope.app import widgets
from rxnscope.pictures import markup, plates
from rxnscope.results import Validation
from rxnscope.yields.model import YieldModel


def verdict(model: YieldModel) -> None:
    doubtful = "no skill" in model.verdict or "no better" in model.verdict
    widgets.notice(model.verdict, "warning" if doubtful else "info")


def show(model: YieldModel) -> None:
    verdict(model)
    trials = [*model.trials[1:], model.trials[0]]  # the sterner test comes first
    for column, trial in zip(st.columns(len(trials), gap="medium"), trials, strict=True):
        score = trial.scores
        title = score.split.replace("unseen:", "Unseen: ").replace("random", "Random wells")
        with column:
            st.html(markup.headline(title, f"{score.n:,} wells"))
            widgets.chart(plates.parity(model.campaign, trial), f"parity-{score.split}")
            st.html(markup.table(("", "Model", "Baseline"), _scores(score)))
    st.caption(
        "The baseline adds up the mean of each factor's level; its top three are the conditions "
        "that did best on the other substrates. Replicates stay on one side of every split."
    )


def _scores(score: Validation) -> list[tuple[str, str, str]]:
    ranks = score.rank_correlation, score.baseline_rank_correlation
    rows = [
        ("R²", ".2f", score.r2, score.baseline_r2),
        ("Mean absolute error", ".3g", score.mae, None),
        ("Wells inside their 90% interval", ".0%", score.coverage, None),
        ("Rank correlation, within each unseen one", ".2f", *ranks),
        ("Best of the top three conditions", ".3g", score.best_of_top3, score.best_of_usual3),
    ]
    return [
        (label, format(ours, form), "" if baseline is None else format(baseline, form))
        for label, form, ours, baseline in rows
        if ours is not None
    ]
