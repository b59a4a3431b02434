"""A fitted model on disk: JSON, safetensors and Parquet, with all that it needs to predict."""

import shutil
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from rxnscope.errors import InputError, StorageError
from rxnscope.files import readable, written_whole
from rxnscope.parquet import read_parquet
from rxnscope.pipeline import Pipeline
from rxnscope.readers.reading import Reading
from rxnscope.readers.responses import Responses
from rxnscope.readers.table import Table
from rxnscope.results import Validation
from rxnscope.store.changes import FIRST_PART
from rxnscope.store.folders import CAMPAIGNS, read_about, write_about
from rxnscope.store.parts import GIVEN, found_in, write_given, write_part
from rxnscope.yields.blend import Learners
from rxnscope.yields.campaign import Campaign
from rxnscope.yields.factors import Factor, Level
from rxnscope.yields.finetuning import YieldEncoder
from rxnscope.yields.forest import Forest
from rxnscope.yields.model import YieldModel
from rxnscope.yields.network import Network
from rxnscope.yields.process import Process
from rxnscope.yields.validation import Scale, Trial

_ARRAYS = "model.safetensors"


def check_free(name: str, replace: bool) -> None:
    if CAMPAIGNS.path(name).exists() and not replace:
        raise InputError(f'There is a campaign "{name}" already. Use another name, or replace it.')


def save_campaign(name: str, model: YieldModel, replace: bool) -> None:
    campaign, learners = model.campaign, model.learners
    groups: dict[str, dict] = {
        "campaign": {"codes": campaign.codes, "values": campaign.responses.values},
        "blends": dict(enumerate(model.blends)),
        "wells": dict(enumerate(trial.wells for trial in model.trials)),
        "predicted": dict(enumerate(trial.predicted for trial in model.trials)),
        "process": vars(learners.process),
        "forest": vars(learners.forest) if learners.forest else {},
        "axes": dict(enumerate(learners.network.axes)) if learners.network else {},
        "weights": dict(enumerate(learners.network.weights)) if learners.network else {},
        "encoder": learners.encoder.state_dict() if learners.encoder else {},
    }
    arrays = {
        f"{g}/{k}": np.ascontiguousarray(v) for g, each in groups.items() for k, v in each.items()
    }
    with CAMPAIGNS.draft() as draft:
        folder = draft / "new"
        folder.mkdir()
        with written_whole(folder / _ARRAYS) as temporary:
            temporary.write_bytes(save(arrays))
        write_given(campaign.table, folder / GIVEN)
        _as_precedent(campaign, folder / FIRST_PART)
        write_about(
            folder,
            file=campaign.table.name,
            rows=len(campaign.codes),
            roles=campaign.roles,
            notes=campaign.notes,
            response=[campaign.responses.column, campaign.responses.measure],
            factors=[asdict(factor) for factor in campaign.factors],
            fixed=[asdict(factor) for factor in campaign.fixed],
            reactions=model.reactions,
            encoder=learners.encoder and learners.encoder.settings,
            scale=asdict(model.scale),
            trials=[{"scores": asdict(t.scores), "reach": t.reach} for t in model.trials],
            verdict=model.verdict,
        )
        with CAMPAIGNS.locked():
            check_free(name, replace)
            if (target := CAMPAIGNS.path(name)).exists():
                target.rename(draft / "old")
            try:
                folder.rename(target)
            except BaseException:
                if (draft / "old").exists():
                    (draft / "old").rename(target)
                raise


def _as_precedent(campaign: Campaign, part: Path) -> None:
    """Wells that are whole reactions are also kept as a collection's are."""
    try:
        write_part(
            part, campaign.table, Reading(roles=campaign.roles), "", False, campaign.responses
        )
    except InputError:
        return
    statuses = read_parquet(found_in(part, Pipeline.shipped()), ["status"])["status"]
    if set(statuses.to_pylist()) == {"rejected"}:
        shutil.rmtree(part)


def load_campaign(name: str) -> YieldModel:
    folder = CAMPAIGNS.find(name)
    with readable(folder):
        return _loaded(folder, read_about(folder)["id"])


@lru_cache(maxsize=4)
def _loaded(folder: Path, _id: str) -> YieldModel:
    about = read_about(folder)
    try:
        arrays = load_file(folder / _ARRAYS)
    except SafetensorError as cause:
        raise StorageError(f"{folder / _ARRAYS} is damaged ({cause}).") from None

    def group(name: str) -> dict[str, np.ndarray]:
        return {key.partition("/")[2]: v for key, v in arrays.items() if key.startswith(f"{name}/")}

    def listed(name: str) -> list[np.ndarray]:
        return [arrays[f"{name}/{at}"] for at in range(len(group(name)))]

    def factors(name: str) -> tuple[Factor, ...]:
        return tuple(
            Factor(
                each["name"], each["kind"], tuple(each["columns"]),
                tuple(Level(a, b, c, tuple(cells)) for a, b, c, cells in each["levels"]),
                each["descriptors"],
            )
            for each in about[name]
        )  # fmt: skip

    given = read_parquet(folder / GIVEN)
    rows = [list(row) for row in zip(*given.to_pydict().values(), strict=True)]
    responses = Responses(about["response"][0], about["response"][1], arrays["campaign/values"], [])
    campaign = Campaign(
        Table(given.column_names, rows, name=about["file"]),
        about["roles"],
        factors("factors"),
        factors("fixed"),
        arrays["campaign/codes"],
        responses,
        tuple(about["notes"]),
    )
    learners = Learners(Process(**group("process")))
    learners.forest = Forest(**group("forest")) if group("forest") else None
    learners.network = Network(listed("axes"), listed("weights")) if group("axes") else None
    if about["encoder"]:
        learners.encoder = YieldEncoder(**about["encoder"])
        learners.encoder.load_state_dict(
            {k: torch.from_numpy(v) for k, v in group("encoder").items()}
        )
    trials = [
        Trial(Validation(**each["scores"]), wells, predicted, each["reach"])
        for each, wells, predicted in zip(
            about["trials"], listed("wells"), listed("predicted"), strict=True
        )
    ]
    scale = Scale(**about["scale"])
    return YieldModel(
        campaign, about["reactions"], learners, listed("blends"), trials, about["verdict"], scale
    )
