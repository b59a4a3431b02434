"""Two Dask workers against one, and search of a collection the size of the paper's.

python benchmarks/scale.py DRFP_DATA

The large collection is 20,000 patent reactions stored a hundred times. A search scans every vector,
so its time does not depend on what they hold.
"""

import os
import shutil
import tempfile
import time

import numpy as np
import pandas as pd
import psutil
from distributed import LocalCluster
from shared import arguments

import rxnscope
from rxnscope.store.folders import COLLECTIONS, parts_of

ROWS, COPIES = 20_000, 100


def on_cluster(size, texts, others):
    with LocalCluster(n_workers=size, threads_per_worker=1, dashboard_address=None) as cluster:
        rxnscope.embed(others, workers=cluster.scheduler_address)  # loads the models
        start = time.perf_counter()
        found = rxnscope.embed(texts, workers=cluster.scheduler_address)
        return len(texts) / (time.perf_counter() - start), found


def two_workers(texts, others):
    (one, _), (two, remote) = (on_cluster(size, texts, others) for size in (1, 2))
    local = rxnscope.embed(texts)
    same = [
        (a.status, a.message) == (b.status, b.message) and np.array_equal(a.embedding, b.embedding)
        for a, b in zip(local, remote, strict=True)
    ]
    print(f"One worker {one:,.0f} a second, two {two:,.0f}: {two / one:.2f}x")
    print(f"{sum(same):,} of {len(same):,} rows are the same as local, bit for bit", flush=True)


def large_collection(texts, others):
    with tempfile.TemporaryDirectory() as home:
        os.environ["RXNSCOPE_HOME"] = home
        rxnscope.add_to_collection("large", texts)
        (part,) = parts_of(COLLECTIONS.find("large"))
        for number in range(2, COPIES + 1):
            shutil.copytree(part, part.with_name(f"part-{number:06}"), copy_function=os.link)
        seconds = []
        for text in others[:41]:
            start = time.perf_counter()
            rxnscope.search(text, within="large")
            seconds.append(time.perf_counter() - start)
        print(
            f"{len(rxnscope.open_collection('large')):,} rows: first search {seconds[0]:.1f} s, "
            f"then a median of {1e3 * np.median(seconds[1:]):.0f} ms; "
            f"{psutil.Process().memory_info().rss / 1e9:.1f} GB"
        )


def main():
    table = pd.read_csv(arguments(__doc__, "drfp").drfp / "uspto_yields_below.csv")
    texts = table.rxn.sample(ROWS + 3000, random_state=0).tolist()
    two_workers(texts[:ROWS], texts[ROWS:])
    large_collection(texts[:ROWS], texts[ROWS:])


if __name__ == "__main__":
    main()
