"""Importing unmapped rows with the command: time, and the peak memory of all its processes.

python benchmarks/importing.py DRFP_DATA PEERS ROWS... [--small]

Rows are patent reactions in random order. When those run out they repeat, far apart.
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
    parser.add_argument("--small", action="store_true", help="the shortest fifth, with no peer")
    args = parser.parse_args()
    table = pd.concat(pd.read_csv(path) for path in sorted(args.drfp.glob("uspto_yields_*.csv")))
    table = table.sample(frac=1, random_state=0)[["rxn", "yield"]]
    if args.small:
        table, peer = table[table.rxn.str.len() <= table.rxn.str.len().quantile(0.2)], None
    else:
        peer = ask_peer(args.peers, "rxnmapper", [t for t in table.rxn[:400] if len(t) < 500][:300])
    for count in args.rows:
        with tempfile.TemporaryDirectory() as folder:
            rows = pd.concat([table] * (count // len(table) + 1), ignore_index=True)[:count]
            rows.to_csv(path := Path(folder, "eln.csv"), index_label="id")
            call = [sys.executable, "-m", "rxnscope", "collection", "add", path, "--name", "eln"]
            seconds, peak = measured(call, os.environ | {"RXNSCOPE_HOME": folder})
        ratio = f", {count / seconds / peer['rate']:.1f}x RXNMapper's {peer}" if peer else ""
        print(f"{count:,} rows: {seconds:.0f} s, {peak:.2f} GB{ratio}", flush=True)


if __name__ == "__main__":
    main()
