"""What several benchmarks need."""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path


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
