"""Where chunks run: on this machine's cores, or on a Dask cluster. Both take the same calls."""

import ctypes
import gc
import math
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager, suppress
from typing import Any

from rxnscope.errors import InputError, RxnscopeError

# A number of processes, a Dask scheduler's address, or None for all cores on a large input.
Workers = int | str | None

_ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "MKL", "OPENBLAS", "NUMBA")}
_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # glibc's numbers for them
_IDLE_SECONDS = 300
_CONNECTING_SECONDS = 10
_RECOUNT_SECONDS = 5


class Processes:
    """New processes, since forking after torch or FAISS has started threads can hang. They are
    kept for a while with their models loaded, and are shared by the app's sessions."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._started: set[Future] = set()

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        for future in list(self._started):
            future.cancel()

    def submit(self, *call: Any) -> Future:
        from joblib.externals.loky import BrokenProcessPool, get_reusable_executor

        pool = get_reusable_executor(
            self.size, timeout=_IDLE_SECONDS, initializer=_serve, env=_ONE_THREAD
        )
        try:
            with _deaf_to_ctrl_c():  # a new worker inherits that, until `_serve` runs
                future = pool.submit(_in_worker, *call)
        except BrokenProcessPool as cause:  # a worker has died since the line above
            (future := Future()).set_exception(cause)
        self._started.add(future)
        future.add_done_callback(self._started.discard)
        return future

    def result(self, future: Future) -> Any:
        """None if the worker died."""
        from joblib.externals.loky import BrokenProcessPool

        try:
            return future.result()
        except BrokenProcessPool:
            return None


@contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():  # only it may set a handler
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def _in_worker(function: Callable[..., Any], *arguments: Any) -> Any:
    # glibc would hand each batch's arrays back to the system, and fault them in again for the
    # next. Dask sets it to do so eagerly.
    with suppress(OSError):
        mallopt = ctypes.CDLL("libc.so.6").mallopt
        mallopt(_TRIM_THRESHOLD, 2**27)
        mallopt(_MMAP_THRESHOLD, 2**25)
    modules = len(sys.modules)
    result = function(*arguments)
    if len(sys.modules) > modules:  # spares every later collection a walk over all of torch
        gc.freeze()
    return result


def _serve() -> None:
    """Ctrl-C is for the parent to report, and a worker must not outlive a killed parent."""
    from joblib.externals.loky import process_executor

    def watch(parent: int) -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    # The pool would take the loading of the library for a leak, and start the worker again.
    process_executor._MAX_MEMORY_LEAK_SIZE = 2**31
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, args=(os.getppid(),), daemon=True).start()


class Cluster:
    """Dask itself gives a lost worker's chunk to another, and waits for workers to join."""

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError("A cluster needs Dask: pip install '.[cluster]' in a clone.") from None
        self.address, self._size, self._counted = address, 1, -math.inf
        try:
            self._client = Client(address, timeout=_CONNECTING_SECONDS, set_as_default=False)
        except (OSError, ValueError):
            raise InputError(f'No Dask scheduler answers at "{address}".') from None

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        self._client.close()

    @property
    def size(self) -> int:
        """Workers come and go, but asking costs the scheduler's time."""
        if time.monotonic() > self._counted + _RECOUNT_SECONDS:
            self._size = max(sum(self._answer(self._client.nthreads).values()), 1)
            self._counted = time.monotonic()
        return self._size

    def submit(self, *call: Any) -> Any:
        return self._answer(lambda: self._client.submit(_call, _Opaque(call), pure=False))

    def result(self, future: Any) -> Any:
        """None if the chunk killed every worker that tried it."""
        from distributed import KilledWorker

        try:
            return self._answer(future.result).held
        except KilledWorker:
            return None

    def _answer(self, ask: Callable[[], Any]) -> Any:
        try:
            return ask()
        except Exception as cause:
            if self._client.status == "running" and not isinstance(cause, CancelledError | OSError):
                raise
            raise RxnscopeError(f"The work at {self.address} stopped: {cause}") from None


class _Opaque:
    """Dask would search a plain list of rows cell by cell, for futures and for its size."""

    def __init__(self, held: Any) -> None:
        self.held = held


def _call(opaque: _Opaque) -> _Opaque:
    return _Opaque(_in_worker(*opaque.held))
