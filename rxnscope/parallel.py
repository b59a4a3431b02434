"""Runs a function over chunks of a long input, on all cores, in order."""

import gc
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from joblib import Parallel, cpu_count, delayed, parallel_config
from joblib.externals.loky.process_executor import TerminatedWorkerError
from tqdm import tqdm

from rxnscope.errors import RxnscopeError

Item = TypeVar("Item")
Result = TypeVar("Result")

CHUNK = 500
# A worker takes seconds to start, which this many reactions repay.
_ITEMS_A_WORKER = 2500
# The pool replaces a worker that has grown, which loses nothing.
warnings.filterwarnings("ignore", "A worker stopped while some jobs")


def in_chunks(
    work: Callable[[Sequence[Item]], Result],
    items: Sequence[Item],
    *,
    progress: str = "",
    workers: int | None = None,
    chunk: int = CHUNK,
) -> Iterator[Result]:
    """Yields `work(chunk)` for each chunk. `progress` labels a bar, shown on a terminal.

    Workers are new processes, since forking after torch or FAISS has started threads can hang.
    """
    starts = range(0, len(items), chunk)
    if workers is None:
        workers = min(cpu_count(), len(items) * CHUNK // chunk // _ITEMS_A_WORKER)
    if workers > 1:
        with parallel_config("loky", inner_max_num_threads=1):
            pool = Parallel(workers, return_as="generator", batch_size=1, max_nbytes=None)
            results = pool(
                delayed(_without_collection)(work, items[start : start + chunk]) for start in starts
            )
    else:
        results = (_without_collection(work, items[start : start + chunk]) for start in starts)
    hidden = None if progress and len(starts) > 1 else True
    with tqdm(total=len(items), desc=progress, unit=" rows", disable=hidden, leave=False) as bar:
        try:
            for start, result in zip(starts, results, strict=True):
                bar.update(min(chunk, len(items) - start))
                yield result
        except TerminatedWorkerError:
            raise RxnscopeError(
                "A worker process was killed, most likely for lack of memory. "
                "Nothing was written; try again with fewer workers."
            ) from None


def _without_collection(work: Callable[[Sequence[Item]], Result], chunk: Sequence[Item]) -> Result:
    """A chunk's many small objects set off full collections, each a walk over all of torch."""
    if len(chunk) < 100 or not gc.isenabled():
        return work(chunk)
    gc.disable()
    try:
        return work(chunk)
    finally:
        gc.enable()
