"""One imported file: its cells as given, what was read from them, and what the models found.

The first two never change. The third is named for the models, and is made again when they change.
"""

import atexit
import re
import shutil
import tempfile
from collections.abc import Iterable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from rxnscope import assets, home
from rxnscope.outcomes import crashing
from rxnscope.parquet import GROUP, read_parquet, write_parquet
from rxnscope.pipeline import Pipeline
from rxnscope.pools import Workers
from rxnscope.readers.reading import Reading
from rxnscope.readers.responses import YIELD, Responses, measures_by_row, read_responses
from rxnscope.readers.roles import Roles, called, roles_of
from rxnscope.readers.rows import Row, reagent_names, rows_of
from rxnscope.readers.table import Table, words
from rxnscope.readers.values import is_blank
from rxnscope.shards import resumably
from rxnscope.store.annotation import SCHEMA, annotate
from rxnscope.store.folders import read_about, write_about

GIVEN, READ = "given.parquet", "read.parquet"
_DETAIL = re.compile(r"\b(temp\w*|t|time|hours?|eq|equiv\w*|loading)\b|mol %")


def write_given(table: Table, path: Path) -> None:
    schema = pa.schema([(name, pa.string()) for name in table.columns])
    groups = (table.rows[at : at + GROUP] for at in range(0, len(table.rows), GROUP))
    write_parquet(
        (pa.table(list(zip(*rows, strict=True)), schema) for rows in groups), schema, path
    )


def write_part(
    folder: Path,
    table: Table,
    reading: Reading,
    file: str,
    keep_map: bool,
    responses: Responses | None = None,
) -> None:
    roles, count = roles_of(table, reading), len(table.rows)
    rows = rows_of(table, reading, roles)
    notes, values, measures = list(table.notes), np.full(count, np.nan), [YIELD] * count
    for column in called(roles, "response"):
        responses = responses or read_responses(table, column, reading.scale)
        values, measures = responses.values, list(measures_by_row(table, responses))
        notes += responses.notes
    patents = [name for name in table.columns if "patent" in words(name)]
    source = next(iter(patents + called(roles, "id")), None)
    read = pa.table(
        {
            **{name: [row[at] for row in rows] for at, name in enumerate(Row._fields) if at},
            "listed": pa.array(reagent_names(table, roles), pa.list_(pa.list_(pa.string()))),
            "source": table.column(source) if source else [""] * count,
            "yield": pa.array(values, from_pandas=True),
            "measure": measures,
            "details": _details(table, roles),
        }
    )
    folder.mkdir()
    write_given(table, folder / GIVEN)
    write_parquet([read], read.schema, folder / READ)
    write_about(folder, file=file, rows=count, roles=roles, notes=notes, keep_map=keep_map)


def _details(table: Table, roles: Roles) -> list[str]:
    wanted = [name for name in called(roles, "condition") if _DETAIL.search(words(name))]
    places = [(name, table.columns.index(name)) for name in wanted]
    return [
        ", ".join(f"{name} {_brief(row[at])}" for name, at in places if not is_blank(row[at]))
        for row in table.rows
    ]


def _brief(cell: str) -> str:
    return f"{float(cell):.3g}" if re.fullmatch(r"\d{1,3}\.\d{4,}", cell) else cell.strip()


def found_in(part: Path, pipeline: Pipeline, workers: Workers = None) -> Path:
    """The file of what these models find, made now if they have not seen the part."""
    path = part / f"found-{pipeline.version}.parquet"
    if not path.exists() and not home.is_writable(part):
        path = _scratch() / f"{read_about(part)['id']}-{path.name}"
    if not path.exists():
        read = read_parquet(part / READ, ["text", "fault", "repair", "listed"])
        pa.default_memory_pool().release_unused()
        own = pipeline.keeping_maps() if read_about(part)["keep_map"] else pipeline
        chunks = resumably(
            partial(annotate, own),
            _Rows(read),
            [path.name, own.keep_map, assets.digest(part / READ)],
            progress="Importing",
            workers=workers,
            rejected=lambda pair: (crashing(pair[0]), pair[1]),
        )
        write_parquet(_regrouped(chunks), SCHEMA, path)
        for stale in set(path.parent.glob("found-*.parquet")) - {path}:
            stale.unlink(missing_ok=True)
    return path


@cache
def _scratch() -> Path:
    """Holds what is found in a read-only store, until this process ends."""
    atexit.register(shutil.rmtree, path := tempfile.mkdtemp(), ignore_errors=True)
    return Path(path)


class _Rows(Sequence[Any]):
    """A table's rows, made a slice at a time, since a million tuples would double its memory."""

    def __init__(self, read: pa.Table) -> None:
        self.read = read

    def __len__(self) -> int:
        return len(self.read)

    def __getitem__(self, part: Any) -> list[tuple[Row, list[list[str]]]]:
        lines = self.read[part].to_pylist()
        return [(Row(0, e["text"], e["fault"], e["repair"]), e["listed"]) for e in lines]


def _regrouped(chunks: Iterable[pa.Table]) -> Iterable[pa.Table]:
    waiting: list[pa.Table] = []
    for chunk in chunks:
        waiting.append(chunk)
        if sum(map(len, waiting)) >= GROUP:
            yield pa.concat_tables(waiting)
            waiting = []
    yield from [pa.concat_tables(waiting)] if waiting else []
