"""Importing unmapped rows with the command: time, and the peak memory of all its processes.

python benchmarks/importing.py DRFP_DATA PEERS ROWS...

Rows are patent reactions in random order; past half a million they repeat, far apart.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import pandas as pd
import psutil
from shared import ask_peer


def measured(call, environment):
    start, peak = time.perf_counter(), 0
    with subprocess.Popen(call, env=environment) as running:
        while running.poll() is None:
            with suppress(psutil.Error):
                main = psutil.Process(running.pid)
                family = [main, *main.children(recursive=True)]
                peak = max(peak, sum(each.memory_full_info().pss for each in family))
            time.sleep(0.5)
    if running.returncode:
        raise SystemExit("The import failed.")
    return time.perf_counter() - start, peak / 1e9


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("drfp", type=Path)
    parser.add_argument("peers")
    parser.add_argument("rows", type=int, nargs="+")
    args = parser.parse_args()
    table = pd.concat(pd.read_csv(path) for path in sorted(args.drfp.glob("uspto_yields_*.csv")))
    table = table.sample(frac=1, random_state=0)[["rxn", "yield"]]
    peer = ask_peer(
        args.peers, "rxnmapper", [text for text in table.rxn[:400] if len(text) < 500][:300]
    )
    print(f"RXNMapper {peer}", flush=True)
    for count in args.rows:
        with tempfile.TemporaryDirectory() as folder:
            rows = pd.concat([table] * (count // len(table) + 1), ignore_index=True)[:count]
            rows.to_csv(path := Path(folder, "eln.csv"), index_label="id")
            call = [sys.executable, "-m", "rxnscope", "collection", "add", path, "--name", "eln"]
            seconds, peak = measured(call, os.environ | {"RXNSCOPE_HOME": folder})
        ratio = count / seconds / peer["rate"]
        print(f"{count:,} rows: {seconds:.0f} s, {ratio:.1f}x RXNMapper, {peak:.2f} GB", flush=True)


if __name__ == "__main__":
    main()
