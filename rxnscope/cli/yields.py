"""`rxnscope yield`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

import rxnscope
from rxnscope import export
from rxnscope.cli import options
from rxnscope.readers.reading import Reading
from rxnscope.results import YIELD_MODELS, Evaluation, Prediction, Validation

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.group("yield")
def yield_() -> None:
    """Model an HTE campaign, and plan its next plate."""


def _fitting(command: options.Command) -> options.Command:
    models = (
        "auto blends the next three; rxnclf fine-tunes the encoder; gin trains it from scratch."
    )
    for add in (
        options.output,
        options.reading,
        click.option("--descriptors", multiple=True, type=_FILE, help="Your own, joined by name."),
        click.option("--model", type=click.Choice(YIELD_MODELS), default="auto", help=models),
        click.argument("wells", nargs=-1, required=True, metavar="FILE...", type=_FILE),
    ):
        command = add(command)
    return command


def _report(found: Evaluation, output: options.Output) -> None:
    options.say("\n".join(found.notes))
    output.write(map(export.line_of, found.validations), export.columns_of(Validation))
    options.say(found.verdict)


@yield_.command()
@_fitting
def evaluate(wells: Sequence[Path], output: options.Output, **settings: Any) -> None:
    """Say how far a model of these wells could be trusted."""
    _report(rxnscope.evaluate_yields(wells, **settings), output)


@yield_.command()
@click.option("--name", required=True, help="Keep the model under this name.")
@click.option("--replace", is_flag=True, help="Overwrite a campaign of that name.")
@_fitting
def fit(name: str, wells: Sequence[Path], output: options.Output, **settings: Any) -> None:
    """Validate a model, fit it on every well, and keep it."""
    _report(rxnscope.fit_yields(name, wells, **settings), output)


@yield_.command()
@click.argument("name")
@click.argument("file", type=_FILE)
@options.reading
@options.output
def predict(name: str, file: Path, reading: Reading, output: options.Output) -> None:
    """Predict each row of FILE, with a 90% interval."""
    from rxnscope.readers.formats import read_path

    table = read_path(file, reading)
    found = rxnscope.predict_yields(name, table)
    output.write(*export.with_input(found, Prediction, table.columns, table.rows))
    if all(each.status == "rejected" for each in found):
        raise SystemExit(1)


@yield_.command()
@click.argument("name")
@click.option("-n", "wells", default=24, type=click.IntRange(1, 1536), help="Wells on the plate.")
@options.pairs("--fix", "fix", "COLUMN=VALUE", "One value for the whole plate.")
@click.option("--vary", multiple=True, metavar="COLUMN", help="Let temperature or time differ.")
@options.pairs("--exclude", "exclude", "COLUMN=VALUE", "Leave a reagent out.")
@options.pairs("--add", "add", "COLUMN=NAME[=SMILES]", "Offer a new reagent or value.")
@click.option("--controls", type=click.IntRange(0), help="Repeats.  [default: 2, from 12 wells]")
@click.option("--overall", is_flag=True, help="Seek the highest result, whatever the product.")
@click.option("--candidates", type=_FILE, help="Choose from these rows alone.")
@click.option("--pending", type=_FILE, help="Wells that are running, and are not to be repeated.")
@options.reading
@options.output
def suggest(
    name: str,
    candidates: Path | None,
    pending: Path | None,
    reading: Reading,
    output: options.Output,
    fix: Sequence[tuple[str, str]],
    **choices: Any,
) -> None:
    """Propose the next plate. Fill in its results, and fit again with both files."""
    plan = rxnscope.Plan(fix=dict(fix), **choices)
    plate = rxnscope.suggest_plate(
        name, plan, candidates=candidates, pending=pending, reading=reading
    )
    output.write(*export.of_plate(plate.columns, plate.rows))
    for note in plate.notes:
        options.say(note)


@yield_.command("list")
@options.output
def list_(output: options.Output) -> None:
    """List the fitted campaigns."""
    from rxnscope.store.folders import CAMPAIGNS

    options.listing(CAMPAIGNS, output)


@yield_.command()
@click.argument("name")
def remove(name: str) -> None:
    """Delete a campaign and its model."""
    from rxnscope.store.folders import CAMPAIGNS

    CAMPAIGNS.remove(name)
    options.say(f'"{name}" is removed.')
