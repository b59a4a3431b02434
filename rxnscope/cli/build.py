from pathlib import Path

import click

from rxnscope.cli import options
from rxnscope.pools import Workers

_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command("build-library")
@click.argument("source", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--assets", type=_FOLDER, help="Holds the models, and gets the library.")
@click.option("--work", type=_FOLDER, default="work", help="Keeps finished stages, to resume from.")
@options.device
@options.workers
def build_library(
    source: Path, assets: Path | None, work: Path, device: str | None, workers: Workers
) -> None:
    """Rebuild every asset derived from the models.

    SOURCE is the data folder of the drfp 0.3.7 source package.
    """
    from dataclasses import replace

    from rxnscope.atlas.building import build_library
    from rxnscope.pipeline import Pipeline

    pipeline = Pipeline.shipped(device)
    pipeline = replace(pipeline, folder=assets.resolve()) if assets else pipeline
    build_library(source, work, pipeline, workers, options.say)
    options.say(f"The library is in {pipeline.folder}.")
