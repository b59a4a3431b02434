"""What several benchmarks need."""

import argparse
import json
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from rdkit import Chem
from rdkit.Chem import rdFingerprintGenerator
from scipy import sparse
from sklearn.preprocessing import normalize


def arguments(doc, *folders, peers=False):
    parser = argparse.ArgumentParser(description=doc, formatter_class=argparse.RawTextHelpFormatter)
    for name in folders:
        parser.add_argument(name, type=Path)
    if peers:
        parser.add_argument("peers", help="the Python of an environment with benchmarks/peers.txt")
    return parser.parse_args()


def ask_peer(python, task, texts):
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "in.json"), Path(folder, "out.json")
        source.write_text(json.dumps(list(texts)))
        script = Path(__file__).with_name("peers.py")
        done = subprocess.run(
            [python, script, task, source, target], capture_output=True, text=True
        )
        if done.returncode:
            raise SystemExit(done.stderr[-3000:])
        return json.loads(target.read_text())


def mapped_in_chunks(pipeline, texts):
    return [each for at in range(0, len(texts), 500) for each in pipeline.map(texts[at : at + 500])]


def differences(texts, size=2**18):
    """The difference fingerprint: Morgan counts of the products, less the reactants'."""
    morgan, cells = rdFingerprintGenerator.GetMorganGenerator(radius=2, fpSize=size), []
    for row, text in enumerate(texts):
        for sign, side in zip((-1, 1), text.split(">>"), strict=True):
            counts = morgan.GetCountFingerprint(Chem.MolFromSmiles(side)).GetNonzeroElements()
            cells += [(sign * count, row, bit) for bit, count in counts.items()]
    values, rows, bits = np.array(cells).T
    matrix = sparse.csr_matrix((values.astype(np.float32), (rows, bits)), (len(texts), size))
    matrix.eliminate_zeros()
    return normalize(matrix)


@contextmanager
def served(environment):
    """The app's address and its process."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    call = [sys.executable, "-m", "rxnscope", "app", "--no-browser", f"--port={port}"]
    server = subprocess.Popen(call, env=environment, stdout=subprocess.DEVNULL)
    try:
        while server.poll() is None:
            with socket.socket() as probe:
                if not probe.connect_ex(("127.0.0.1", port)):
                    break
            time.sleep(0.05)
        yield f"http://127.0.0.1:{port}", server
    finally:
        server.terminate()
