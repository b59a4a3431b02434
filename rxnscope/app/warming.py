"""Loads the models and the library while the server and the browser start."""

import threading
from contextlib import suppress

from rxnscope.errors import RxnscopeError

EXAMPLE = "COC(=O)c1ccc(Br)cc1F.OB(O)c1cccnc1>>COC(=O)c1ccc(-c2cccnc2)cc1F"
_started: list[threading.Thread] = []


def warm_up_in_background() -> None:
    _started.append(threading.Thread(target=_warm_up, daemon=True))
    _started[-1].start()


def wait_until_warm() -> None:
    """Two threads that import torch at once can each see it half loaded."""
    for thread in _started:
        thread.join()


def _warm_up() -> None:
    from rxnscope import search

    with suppress(RxnscopeError):  # the page meets the same error, and shows it
        search(EXAMPLE, k=1)
