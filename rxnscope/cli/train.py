"""`rxnscope train`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rxnscope.cli import options
from rxnscope.errors import InputError
from rxnscope.pools import Workers

if TYPE_CHECKING:
    from rxnscope.readers.reading import Reading

_files = click.argument("files", nargs=-1, required=True, type=options.FILE)
_out = click.option("-o", "--out", required=True, type=click.Path(dir_okay=False, path_type=Path))
_exclude = click.option(
    "--exclude",
    multiple=True,
    type=options.FILE,
    help="Test reactions: nothing that makes one of their products is trained on.",
)


@click.group()
def train() -> None:
    """Train a model."""


def _labelled(
    files: Sequence[Path], label: str | None = None, reading: "Reading | None" = None
) -> list[tuple[str, str]]:
    """Each reaction with its label, which is empty in a file that has no such column."""
    from rxnscope.readers.formats import read_path
    from rxnscope.readers.reading import Reading
    from rxnscope.readers.rows import rows_of
    from rxnscope.readers.table import named_column, words

    pairs, labelled, reading = [], False, reading or Reading()
    for path in files:
        table = read_path(path, reading)
        labels = [""] * len(table.rows)
        if label and (len(files) == 1 or words(label) in map(words, table.columns)):
            labels = table.column(named_column(table, label))
        labelled |= any(labels)
        rows = zip(rows_of(table, reading), labels, strict=True)
        pairs += [(row.text, each.strip()) for row, each in rows if not row.fault]
    if label and not labelled:
        raise InputError(f'No file has labels in a column "{label}".')
    return pairs


def _frozen(files: Sequence[Path]) -> frozenset[str]:
    from rxnscope.chem.holdout import frozen_products

    return frozen_products(text for text, _ in _labelled(files))


@train.command()
@_files
@_out
@_exclude
@click.option("--size", type=click.Choice(["quick", "careful"]), default="quick")
@click.option("--epochs", default=9, type=click.IntRange(1))
@click.option("--textbook", default=70, type=click.IntRange(0), help="Variants of each skeleton.")
@options.device
def mapper(
    files: Sequence[Path],
    out: Path,
    exclude: Sequence[Path],
    size: str,
    epochs: int,
    textbook: int,
    device: str | None,
) -> None:
    """Train one of the atom mapper's two networks on FILES of mapped reactions."""
    from rxnscope.mapping.calibration import calibrate
    from rxnscope.mapping.training import fit_scorer, split
    from rxnscope.nn.devices import choose_device
    from rxnscope.nn.weights import save_model

    frozen = _frozen(exclude)
    training, validation = split((text for text, _ in _labelled(files)), frozen)
    if not training:
        raise InputError("The files hold no mapped reaction to train on.")
    options.say(f"{len(training):,} reactions to train on, {len(validation):,} to validate on.")
    place = choose_device(device)
    model = fit_scorer(training, validation, frozen, out, size, epochs, textbook, place)
    options.say(calibrate(model, validation))
    save_model(model, out)


@train.command()
@_files
@_out
@_exclude
@click.option("--recipe", type=click.Choice(["focus", "paper"]), default="focus")
@click.option("--label", help="A column of reaction classes, in some of the files.")
@click.option("--epochs", default=10, type=click.IntRange(1))
@options.device
@options.workers
def encoder(
    files: Sequence[Path],
    out: Path,
    exclude: Sequence[Path],
    recipe: str,
    label: str | None,
    epochs: int,
    device: str | None,
    workers: Workers,
) -> None:
    """Train the RxnCLF encoder on FILES of reactions, mapped or not."""
    from functools import partial

    from rxnscope.embedding.examples import examples_of
    from rxnscope.embedding.training import train_encoder
    from rxnscope.nn.devices import choose_device
    from rxnscope.parallel import in_chunks
    from rxnscope.pipeline import Pipeline

    frozen, rows = _frozen(exclude), _labelled(files, label)
    prepare = partial(examples_of, Pipeline.shipped(device).map)
    chunks = in_chunks(prepare, rows, progress="Mapping", workers=workers)
    examples = [each for chunk in chunks for each in chunk if each.products.isdisjoint(frozen)]
    if len(examples) < 2:
        raise InputError("The files hold too few usable reactions to train on.")
    options.say(f"{len(examples):,} of {len(rows):,} reactions are trained on.")
    train_encoder(examples, out, recipe, epochs, choose_device(device))


@train.command()
@_files
@click.option("--label", help="The column of classes.")
@click.option("--name", help="Keep the model under this name, for `classify --model` and the app.")
@click.option("-o", "--out", type=click.Path(dir_okay=False, path_type=Path), help="Or as a file.")
@click.option("--replace", is_flag=True, help="Overwrite a model of that name.")
@click.option(
    "--recipe",
    type=click.Choice(["tune", "paper", "named"]),
    default="tune",
    help="tune: the shipped model, on your labels. paper: SynCat as published, from scratch. "
    "named: the shipped model from scratch, with rules for rows that have no label.",
)
@click.option("--rows", type=click.Choice(["combined", "individual", "pair"]))
@click.option("--fusion", type=click.Choice(["difference", "concatenation", "sum"]))
@click.option(
    "--without", multiple=True, type=click.Choice(["attention", "atom-type", "bond-features"])
)
@click.option("--width", type=click.IntRange(8, 2048), help="[default: 384 paper, 128 named]")
@click.option("--epochs", type=click.IntRange(1))
@_exclude
@options.reading
@options.device
@options.workers
def classifier(
    files: Sequence[Path],
    label: str | None,
    name: str | None,
    out: Path | None,
    replace: bool,
    recipe: str,
    epochs: int | None,
    exclude: Sequence[Path],
    reading: "Reading",
    device: str | None,
    workers: Workers,
    **ablations: Any,
) -> None:
    """Train a classifier on FILES, and report its held-out accuracy and MCC."""
    from rxnscope import teaching
    from rxnscope.classification import own
    from rxnscope.nn.weights import save_model
    from rxnscope.pipeline import Pipeline

    settings = {option: value for option, value in ablations.items() if value}
    if bool(name) == bool(out):
        raise click.UsageError("Give either --name or -o.")
    if recipe != "named" and not label:
        raise click.UsageError("Give the column of classes with --label.")
    if recipe == "tune" and settings:
        raise click.UsageError(f"--{next(iter(settings))} needs --recipe paper or named.")
    path = out or own.path_of(str(name), create=True)
    if name and path.exists() and not replace:
        raise InputError(f'There is a classifier "{name}" already. Add --replace to overwrite it.')
    pipeline, rows, frozen = (
        Pipeline.shipped(device),
        _labelled(files, label, reading),
        _frozen(exclude),
    )
    if recipe == "named":
        training, validation = teaching.lessons(pipeline, rows, frozen, workers)
        model = teaching.fit_named(
            training, validation, epochs or 10, pipeline.device, path, **settings
        )
    else:
        paper = settings if recipe == "paper" else None
        model = teaching.fit_labelled(pipeline, rows, frozen, epochs, paper)
    save_model(model, path)
    click.echo(model.settings["report"])
