"""Loads the models and the library while the server and the browser start."""

import subprocess
import sys
import threading
from contextlib import suppress

from rxnscope.errors import RxnscopeError

EXAMPLE = "COC(=O)c1ccc(Br)cc1F.OB(O)c1cccnc1>>COC(=O)c1ccc(-c2cccnc2)cc1F"
_MAPPED = "[CH3:1][CH2:2][OH:3]>>[CH3:1][CH:2]=[O:3]"
_started: list[threading.Thread] = []


def warm_up_in_background() -> None:
    _started.append(threading.Thread(target=_warm_up, daemon=True))
    _started[-1].start()


def wait_until_warm() -> None:
    """Two threads that import torch at once can each see it half loaded."""
    for thread in _started:
        thread.join()


def _warm_up() -> None:
    from rxnscope import assets
    from rxnscope.atlas.library import open_soon
    from rxnscope.chem.crg import is_compiled

    if not is_compiled():
        # A mapped reaction skips the mapper's kernels, so another core compiles the later ones.
        call = [sys.executable, "-m", "rxnscope", "project", _MAPPED]
        subprocess.Popen(call, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    open_soon(assets.folder())
    with suppress(RxnscopeError):  # the page shows the same error
        from rxnscope.app.query import read_query
        from rxnscope.pipeline import Pipeline

        read_query(Pipeline.shipped(), EXAMPLE)
