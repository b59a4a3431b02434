"""Options that several commands share, and the printing of their results."""

import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rxnscope import export
from rxnscope.readers.reading import ROLES, Reading

if TYPE_CHECKING:
    from rxnscope.store.folders import Folders

Command = Callable[..., Any]
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)

device = click.option("--device", help="cpu, cuda or mps.  [default: the best at hand]")
keep_map = click.option("--keep-map", is_flag=True, help="Keep a supplied map, however unlikely.")


def workers(command: Command) -> Command:
    """Adds `--workers` and `--scheduler`, and passes either on as `workers`."""

    @click.option(
        "--workers", type=click.IntRange(1), help="Processes.  [default: all cores, if worthwhile]"
    )
    @click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
    @wraps(command)
    def with_workers(workers: int | None, scheduler: str | None, **rest: Any) -> Any:
        if workers and scheduler:
            raise click.UsageError("Give --workers or --scheduler, not both.")
        return command(workers=scheduler or workers, **rest)

    return with_workers


def _fraction(_context: click.Context, _option: click.Parameter, value: float) -> float:
    if not 0 <= value <= 1:  # unlike click.FloatRange, refuses NaN
        raise click.BadParameter("it runs from 0 to 1.")
    return value


focus = click.option(
    "--focus", default=0.5, callback=_fraction, help="0: same transformation. 1: similar molecules."
)


def _pairs(
    _context: click.Context, _option: click.Parameter, given: Sequence[str]
) -> list[tuple[str, str]]:
    if not all("=" in each for each in given):
        raise click.BadParameter("write it as COLUMN=VALUE.")
    return [(name.strip(), value.strip()) for name, _, value in (g.partition("=") for g in given)]


def pairs(flag: str, name: str, metavar: str, help: str) -> Callable[[Command], Command]:
    return click.option(flag, name, multiple=True, callback=_pairs, metavar=metavar, help=help)


def reading(command: Command) -> Command:
    """Adds the options on how to read a file, and passes them on as `reading`."""

    @click.option("--column", help="The reaction column, where the guess is wrong.")
    @click.option("--response", help="The column of yields, where the guess is wrong.")
    @click.option("--scale", type=click.Choice(["percent", "fraction"]), help="Of the response.")
    @pairs("--role", "roles", "COLUMN=ROLE", f"Corrects a column's role: {', '.join(ROLES)}.")
    @click.option("--sheet", help="Of a workbook, by name or number.")
    @click.option("--encoding", default="utf-8", help="Of a text file.")
    @wraps(command)
    def with_reading(**given: Any) -> Any:
        given["roles"] = dict(given["roles"])
        return command(
            reading=Reading(**{f.name: given.pop(f.name) for f in fields(Reading)}), **given
        )

    return with_reading


def within(default: str) -> Callable[[Command], Command]:
    words = 'Where to look: "library", "all", or a collection. May be repeated.'
    return click.option(
        "--in", "within", multiple=True, default=[default], metavar="NAME", help=words
    )


def filters(command: Command) -> Command:
    """Adds the filters on precedents, and passes them on as `only`."""

    @click.option("--class", "class_", help="A superclass, category or class, by code or name.")
    @click.option("--min-yield", type=click.FloatRange(0, 100), help="In percent.")
    @click.option("--using", multiple=True, metavar="REAGENT", help="By name or as SMILES.")
    @click.option("--avoiding", multiple=True, metavar="REAGENT", help="By name or as SMILES.")
    @click.option("--reactant", metavar="SMARTS", help="A substructure of a reactant.")
    @click.option("--product", metavar="SMARTS", help="A substructure of the product.")
    @wraps(command)
    def with_filters(**given: Any) -> Any:
        from rxnscope.atlas.filters import Filter

        return command(only=Filter(**{f.name: given.pop(f.name) for f in fields(Filter)}), **given)

    return with_filters


@dataclass(frozen=True)
class Output:
    format: str
    path: Path | None

    def carries(self, columns: Sequence[str]) -> bool:
        """Whether the input's own columns come through. On a terminal they would be in the way."""
        return len(columns) > 1 and (self.path is not None or self.format != "table")

    def write(self, lines: Iterable[export.Line], columns: export.Columns) -> None:
        if self.path:
            export.write_file(lines, columns, self.path)
            return
        writers = {"table": export.write_table, "csv": export.write_csv, "json": export.write_json}
        writers[self.format](lines, columns, sys.stdout)


def output(command: Command) -> Command:
    """Adds `--format` and `-o`, and passes them on as `output`."""

    @click.option("--format", "form", type=click.Choice(["table", "csv", "json"]), default="table")
    @click.option(
        "-o",
        "--output",
        "path",
        type=click.Path(dir_okay=False, path_type=Path),
        help="Write a .csv, .jsonl, .parquet or .xlsx file.",
    )
    @wraps(command)
    def with_output(form: str, path: Path | None, **rest: Any) -> Any:
        if path and path.suffix.lower() not in export.SUFFIXES:
            endings = ", ".join(export.SUFFIXES)
            raise click.BadParameter(f"the name must end in one of {endings}.", param_hint="-o")
        if path and any(_same_file(path, value) for value in rest.values()):
            raise click.BadParameter("it would overwrite the input.", param_hint="-o")
        return command(output=Output(form, path), **rest)

    return with_output


def _same_file(path: Path, other: object) -> bool:
    if isinstance(other, tuple):
        return any(_same_file(path, each) for each in other)
    try:
        return isinstance(other, str | Path) and path.samefile(other)
    except (OSError, ValueError):
        return False


def say(message: str) -> None:
    """Progress and summaries go to standard error."""
    click.echo(message, err=True)


def listing(folders: "Folders", output: Output) -> None:
    lines = folders.listing()
    output.write(lines, {"name": str, "rows": int, "files": str, "added": str})
    if not lines:
        say(f"There is no {folders.kind} yet.")
