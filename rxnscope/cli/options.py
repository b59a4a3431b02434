"""Options that several commands share, and the printing of their results."""

import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Any

import click

from rxnscope import export

Command = Callable[..., Any]
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)

device = click.option("--device", help="cpu, cuda or mps.  [default: the best at hand]")
workers = click.option(
    "--workers", type=click.IntRange(1), help="Processes.  [default: all cores, on a large input]"
)
keep_map = click.option("--keep-map", is_flag=True, help="Keep a supplied map, however unlikely.")


def _fraction(_context: click.Context, _option: click.Parameter, value: float) -> float:
    if not 0 <= value <= 1:  # unlike click.FloatRange, refuses NaN
        raise click.BadParameter("it runs from 0 to 1.")
    return value


focus = click.option(
    "--focus", default=0.5, callback=_fraction, help="0: same transformation. 1: similar molecules."
)


def reading(command: Command) -> Command:
    """Adds the options on how to read a file, and passes them on as `reading`."""

    @click.option("--column", help="The reaction column, where the guess is wrong.")
    @click.option("--encoding", default="utf-8", help="Of a text file.")
    @wraps(command)
    def with_reading(column: str | None, encoding: str, **rest: Any) -> Any:
        from rxnscope.readers.formats import Reading

        return command(reading=Reading(column, encoding), **rest)

    return with_reading


@dataclass(frozen=True)
class Output:
    format: str
    path: Path | None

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
    try:
        return isinstance(other, str | Path) and path.samefile(other)
    except (OSError, ValueError):
        return False


def say(message: str) -> None:
    """Progress and summaries go to standard error."""
    click.echo(message, err=True)
