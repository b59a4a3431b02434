"""Recall and time of a search of the whole library.

python benchmarks/index.py DATA WORK

WORK is the folder of `rxnscope build-library --work`, which holds every reaction's exact vector.
The queries are reactions of the mapping test sets, which come from other sources than the library.
"""

import time

import numpy as np
import pandas as pd
from shared import arguments

import rxnscope
from rxnscope.atlas.building import built_vectors
from rxnscope.embedding.focus import weights
from rxnscope.pipeline import Pipeline

QUERIES = 150


def main():
    args = arguments(__doc__, "data", "work")
    texts = [
        text
        for name in ("golden", "uspto_3k")
        for text in pd.read_csv(args.data / f"mapping/test/{name}.csv.gz").reactions.sample(
            QUERIES // 2, random_state=1
        )
    ]
    pipeline = Pipeline.shipped()
    vectors = pipeline.embed(pipeline.map(texts))
    usable = np.flatnonzero(np.isfinite(vectors[:, 0]))
    library, rows = built_vectors(args.work, pipeline).astype(np.float32), {}
    rxnscope.search("CCO>>CC=O")
    for focus in (0.0, 0.5, 1.0):
        tenth = np.partition((vectors[usable] * weights(focus)) @ library.T, -10)[:, -10]
        hits, seconds = [], []
        for at, bar in zip(usable, tenth, strict=True):
            start = time.perf_counter()
            found = rxnscope.search(texts[at], focus=focus)
            seconds.append(time.perf_counter() - start)
            hits += [each.similarity >= bar - 0.002 for each in found]
        rows[f"focus {focus}"] = {"recall": np.mean(hits), "median ms": 1e3 * np.median(seconds)}
    print(pd.DataFrame(rows).round(3).to_string())

    filters = {
        "class": rxnscope.Filter(class_="C-C bond formation"),
        "yield": rxnscope.Filter(min_yield=70),
        "reagent": rxnscope.Filter(avoiding="DMF"),
        "substructure": rxnscope.Filter(product="[nX2]"),
    }
    for name, only in filters.items():
        seconds = []
        for at in usable[::3]:
            start = time.perf_counter()
            rxnscope.conditions(texts[at], within="library", only=only)
            seconds.append(time.perf_counter() - start)
        print(f"conditions, filtered by {name}: median {1e3 * np.median(seconds):.0f} ms")


if __name__ == "__main__":
    main()
