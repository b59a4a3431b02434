"""Has another process parse an unusual molecule first, in case RDKit crashes or stalls on it.

Run as a script, this file is that process. It imports RDKit alone, to start quickly.
"""

import faulthandler
import os
import subprocess
import sys
import threading
from contextlib import suppress

SECONDS = 5
_lock = threading.Lock()
_running: dict[int, subprocess.Popen[bytes]] = {}  # by our process's id: a fork starts its own


def survives(smiles: str) -> bool:
    """Tries twice, since the process may have been killed for some other reason."""
    with _lock:
        return _tasted(smiles) or _tasted(smiles)


def _tasted(smiles: str) -> bool:
    if (ours := os.getpid()) not in _running:
        pipe, call = subprocess.PIPE, [sys.executable, "-P", __file__, str(SECONDS)]
        _running[ours] = subprocess.Popen(
            call, 0, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL
        )
    process = _running[ours]
    assert process.stdin and process.stdout
    try:
        process.stdin.write(f"{smiles}\n".encode())
        if process.stdout.read(1):
            return True
    except OSError:
        pass
    _running.pop(ours).communicate()
    return False


def _serve(seconds: float) -> None:
    from rdkit import Chem

    for line in sys.stdin:
        faulthandler.dump_traceback_later(seconds, exit=True)
        with suppress(Exception):  # the caller will meet the same error, and can survive it
            Chem.MolToSmiles(Chem.Mol(Chem.MolFromSmiles(line.strip()).ToBinary()))
        faulthandler.cancel_dump_traceback_later()
        print(end=".", flush=True)


if __name__ == "__main__":
    _serve(float(sys.argv[1]))
