"""Runs a function over chunks of a long input, in order: here, on all cores, or on a cluster."""

import gc
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future
from contextlib import closing
from itertools import islice
from typing import TypeVar

from joblib import cpu_count
from tqdm import tqdm

from rxnscope.errors import RxnscopeError
from rxnscope.pools import Cluster, Processes, Workers

Item = TypeVar("Item")
Result = TypeVar("Result")

CHUNK = 500
# A worker takes seconds to start, which this many reactions repay.
_ITEMS_A_WORKER = 2500
_UNDER_WAY = 6  # chunks a worker, so that none idles behind a slow one
_PARTS = 8  # that a chunk is cut into, to find the item that kills its worker
# The pool replaces a worker that has grown, which loses nothing.
warnings.filterwarnings("ignore", "A worker stopped while some jobs")


def in_chunks(
    work: Callable[[Sequence[Item]], Result],
    items: Sequence[Item],
    *,
    progress: str = "",
    workers: Workers = None,
    chunk: int = CHUNK,
    starts: Sequence[int] | None = None,
    rejected: Callable[[Item], Item] | None = None,
) -> Generator[Result]:
    """Yields `work(chunk)` for each chunk, or for those at `starts`.

    `progress` labels a bar, shown on a terminal. A lost worker's chunks are run again. An item
    that kills its worker every time is replaced by `rejected(item)`.
    """
    starts = range(0, len(items), chunk) if starts is None else starts
    total = sum(min(chunk, len(items) - start) for start in starts)
    if workers is None:
        workers = min(cpu_count(), total * CHUNK // chunk // _ITEMS_A_WORKER)
    chunks = (items[start : start + chunk] for start in starts)
    if isinstance(workers, int) and workers < 2:
        results = (_without_collection(work, each) for each in chunks)
    else:
        pool = Cluster(workers) if isinstance(workers, str) else Processes(workers)
        results = _on(pool, work, chunks, rejected)
    hidden = None if progress and len(starts) > 1 else True
    bar = tqdm(total=total, desc=progress, unit=" rows", disable=hidden, leave=False)
    with bar, closing(results):
        for start, result in zip(starts, results, strict=True):
            bar.update(min(chunk, len(items) - start))
            yield result


def _on(
    pool: Cluster | Processes,
    work: Callable[[Sequence[Item]], Result],
    chunks: Iterator[Sequence[Item]],
    rejected: Callable[[Item], Item] | None,
) -> Generator[Result]:
    """Keeps a few chunks a worker under way, so that memory does not grow with the input."""

    def start(items: Sequence[Item]) -> Future[Result]:
        return pool.submit(_without_collection, work, items)

    def survivors(items: Sequence[Item]) -> list[Item]:
        if pool.result(start(items)) is not None:
            return list(items)
        if len(items) > 1:
            size = -(-len(items) // _PARTS)
            return [
                e for at in range(0, len(items), size) for e in survivors(items[at : at + size])
            ]
        if not rejected or pool.result(start([rejected(items[0])])) is None:
            raise RxnscopeError(_KILLED)
        return [rejected(items[0])]

    waiting: deque[tuple[Sequence[Item], Future[Result]]] = deque()
    with pool:
        while True:
            room = max(_UNDER_WAY * pool.size - len(waiting), 0)
            waiting.extend((each, start(each)) for each in islice(chunks, room))
            if not waiting:
                return
            items, future = waiting.popleft()
            if (result := pool.result(future)) is None:
                # One death fails every chunk under way, so this one is tried alone.
                lost = [pool.result(other) is None for _, other in waiting]
                result = pool.result(start(items))
                if result is None and (result := pool.result(start(survivors(items)))) is None:
                    raise RxnscopeError(_KILLED)
                waiting = deque(
                    (each, start(each) if again else other)
                    for (each, other), again in zip(waiting, lost, strict=True)
                )
            yield result


_KILLED = "Workers keep being killed, most likely for lack of memory. Try again with fewer."


def _without_collection(work: Callable[[Sequence[Item]], Result], chunk: Sequence[Item]) -> Result:
    """A chunk's many small objects set off full collections, each a walk over all of torch."""
    if len(chunk) < 100 or not gc.isenabled():
        return work(chunk)
    gc.disable()
    try:
        return work(chunk)
    finally:
        gc.enable()
