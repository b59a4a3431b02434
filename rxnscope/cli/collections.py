"""`rxnscope collection`."""

from pathlib import Path
from typing import Any

import click

import rxnscope
from rxnscope.cli import options


@click.group()
def collection() -> None:
    """Keep your own reactions, mapped, named and placed."""


@collection.command()
@click.argument("source", metavar="FILE")
@click.option("--name", required=True, help="A new collection, or one to append to.")
@options.reading
@options.keep_map
@options.device
@options.workers
def add(source: str, name: str, **settings: Any) -> None:
    """Import FILE. Every row is kept: ok, repaired, or rejected with its cause."""
    imported = rxnscope.add_to_collection(name, source, **settings)
    options.say(str(imported))
    if imported.rejected:
        options.say(f'To fix them: rxnscope collection export "{name}" --rejected -o rejected.csv')


@collection.command("list")
@options.output
def list_(output: options.Output) -> None:
    """List the collections."""
    from rxnscope.store.folders import COLLECTIONS

    options.listing(COLLECTIONS, output)


@collection.command()
@click.argument("name")
@click.option("--rejected", is_flag=True, help="Only the rejected rows, as they were given.")
@click.option("--sql", help="A DuckDB query over the table `reactions`.")
@options.output
def export(name: str, rejected: bool, sql: str | None, output: options.Output) -> None:
    """Write the annotated table."""
    from rxnscope.store.collection import lines_of

    if rejected and sql:
        raise click.UsageError("Give --rejected or --sql, not both.")
    stored = rxnscope.open_collection(name)
    table = stored.rejected() if rejected else stored.query(sql) if sql else stored.annotated
    output.write(*lines_of(table))


@collection.command()
@click.argument("name")
@click.option("-o", "--output", required=True, type=click.Path(dir_okay=False, path_type=Path))
def report(name: str, output: Path) -> None:
    """Write a self-contained HTML report."""
    from rxnscope.files import written_whole
    from rxnscope.pictures.report import report_of
    from rxnscope.pipeline import Pipeline

    if output.suffix.lower() not in (".html", ".htm"):
        raise click.BadParameter("the name must end in .html.", param_hint="-o")
    page = report_of(rxnscope.open_collection(name), Pipeline.shipped())
    with written_whole(output) as temporary:
        temporary.write_text(page, encoding="utf-8")


@collection.command()
@click.argument("name")
@click.argument("row", type=int)
@click.option("--product", metavar="SMILES", help="The right product.")
@click.option("--reaction", metavar="SMILES", help="The right reaction; its atom map is kept.")
@click.option("--undo", is_flag=True, help="Go back to the row as it was given.")
def correct(name: str, row: int, product: str | None, reaction: str | None, undo: bool) -> None:
    """Correct one row's product or atom map."""
    if bool(product or reaction) == undo:
        raise click.UsageError("Give --product or --reaction, or else --undo.")
    rxnscope.correct_row(name, row, reaction=reaction, product=product)
    options.say(f"Row {row} is {'as it was given' if undo else 'corrected'}.")


@collection.command()
@click.argument("name")
def remove(name: str) -> None:
    """Delete a collection."""
    from rxnscope.store.folders import COLLECTIONS

    COLLECTIONS.remove(name)
    options.say(f'"{name}" is removed.')
