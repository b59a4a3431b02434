"""Reactions a second, beside the peers, on the same cores in one run.

python benchmarks/speed.py SETS PEERS

The peers, being slow, get a random part of the same reactions. Both sides are timed with their
models loaded; the command's row includes starting it.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
from shared import arguments, ask_peer

import rxnscope


def rate(function, texts):
    start = time.perf_counter()
    function(texts)
    return len(texts) / (time.perf_counter() - start)


def command(texts):
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "in.smi")
        source.write_text("\n".join(texts))
        call = [sys.executable, "-m", "rxnscope", "embed", source, "-o", Path(folder, "o.parquet")]
        subprocess.run(call, check=True, capture_output=True)


def main():
    args = arguments(__doc__, "sets", peers=True)
    texts = pd.read_csv(args.sets / "labelled.csv").reaction.sample(frac=1, random_state=0).tolist()
    texts, others = texts[:15_000], texts[15_000:21_000]
    mapper = ask_peer(args.peers, "rxnmapper", [text for text in texts if len(text) < 500][:300])
    bert = ask_peer(args.peers, "rxnfp", texts[:500])
    print(f"RXNMapper {mapper}\nrxnfp {bert}")

    mapped = [each.mapped or "" for each in rxnscope.map_reactions(texts)]
    rxnscope.embed(others)  # also pushes the timed molecules out of the workers' caches
    rows = {
        "unmapped to embedding, against RXNMapper": (rate(rxnscope.embed, texts), mapper),
        "mapped to embedding, against rxnfp": (rate(rxnscope.embed, mapped), bert),
        "unmapped to class, against rxnfp": (rate(rxnscope.classify, texts), bert),
        "unmapped to embedding, the command": (rate(command, texts), mapper),
    }
    for name, (ours, peer) in rows.items():
        print(f"{name}: {ours:,.0f} a second, {ours / peer['rate']:.1f}x")


if __name__ == "__main__":
    main()
