"""Runs a job over a user's rows."""

import json
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import TypeVar

import pyarrow as pa

from rxnscope import export
from rxnscope.outcomes import crashing
from rxnscope.parallel import CHUNK, in_chunks
from rxnscope.pools import Workers
from rxnscope.readers.rows import Row
from rxnscope.results import Result
from rxnscope.shards import resumably

R = TypeVar("R", bound=Result)
Job = Callable[[Sequence[Row]], Sequence[R]]


def run(job: Job[R], rows: Sequence[Row], workers: Workers, chunk: int = CHUNK) -> list[R]:
    done = in_chunks(job, rows, progress="Rows", workers=workers, chunk=chunk, rejected=crashing)
    return list(chain.from_iterable(done))


def stream(
    job: Job[R], kind: type[R], state: object, rows: Sequence[Row], workers: Workers, chunk: int
) -> Iterator[R]:
    """As `run`, but a long job resumes if its rows and `state` are those of an unfinished one."""
    work, columns = partial(_as_table, job, kind), export.columns_of(kind)
    for table in resumably(
        work, rows, chain([state], rows), chunk, progress="Rows", workers=workers, rejected=crashing
    ):
        cells = (_values(table[name], of) for name, of in columns.items())
        yield from map(kind, *cells)


def _as_table(job: Job[R], kind: type[R], rows: Sequence[Row]) -> pa.Table:
    return export.arrow_table([export.line_of(each) for each in job(rows)], export.columns_of(kind))


def _values(column: pa.ChunkedArray, kind: type) -> Sequence[object]:
    if kind is list:
        return column.to_numpy()
    cells = column.to_pylist()
    return [cell and json.loads(cell) for cell in cells] if kind is object else cells
