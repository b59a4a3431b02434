"""Yield models for HTE campaigns. A campaign is a file, or a list of files of several plates."""

import os
from collections.abc import Sequence
from pathlib import Path

from rxnscope.readers.formats import read_path
from rxnscope.readers.reading import AS_SAVED, Reading
from rxnscope.readers.table import Table
from rxnscope.results import Evaluation, Prediction
from rxnscope.yields import model as models
from rxnscope.yields.campaign import Campaign, read_campaign
from rxnscope.yields.planning import Plan, suggest
from rxnscope.yields.saving import check_free, load_campaign, save_campaign

File = str | os.PathLike[str] | Table
Files = File | Sequence[File]
_USUAL_PLAN = Plan()


def evaluate_yields(
    wells: Files, *, model: str = "auto", descriptors: Files = (), reading: Reading = AS_SAVED
) -> Evaluation:
    """Validates on random wells and on unseen substrates, beside a plain baseline."""
    campaign = _campaign(wells, descriptors, reading)
    trials, verdict = models.evaluate(campaign, model)
    return Evaluation(tuple(trial.scores for trial in trials), verdict, campaign.notes)


def fit_yields(
    name: str,
    wells: Files,
    *,
    model: str = "auto",
    descriptors: Files = (),
    replace: bool = False,
    reading: Reading = AS_SAVED,
) -> Evaluation:
    """Validates, fits on every well, and keeps the model and the campaign under a name."""
    check_free(name, replace)
    fitted = models.fit(_campaign(wells, descriptors, reading), model)
    save_campaign(name, fitted, replace)
    return Evaluation(tuple(fitted.validations), fitted.verdict, fitted.campaign.notes)


def predict_yields(name: str, wells: File, *, reading: Reading = AS_SAVED) -> list[Prediction]:
    """For a table with the campaign's factors as columns."""
    return load_campaign(name).predict(_tables(wells, reading)[0])


def suggest_plate(
    name: str,
    plan: Plan = _USUAL_PLAN,
    *,
    candidates: File | None = None,
    pending: File | None = None,
    reading: Reading = AS_SAVED,
) -> Table:
    """The next plate, from every untried combination or from `candidates`."""
    listed, waiting = (
        _tables(each, reading)[0] if each else None for each in (candidates, pending)
    )
    return suggest(load_campaign(name), plan, listed, waiting)


def _tables(files: Files, reading: Reading) -> list[Table]:
    listed = [files] if isinstance(files, str | os.PathLike | Table) else files
    return [each if isinstance(each, Table) else read_path(Path(each), reading) for each in listed]


def _campaign(wells: Files, descriptors: Files, reading: Reading) -> Campaign:
    own = _tables(descriptors, Reading(encoding=reading.encoding))
    return read_campaign(_tables(wells, reading), reading, own)
