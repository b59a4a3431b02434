"""Whether new chemistry is told from old, and whether reactions are placed among their own kind.

python benchmarks/novelty.py WORK

WORK is the folder of `rxnscope build-library --work`. Both parts build indexes of their own, from
which the queries, and every reaction with one of their products, are absent.
"""

import time

import numpy as np
from shared import arguments
from sklearn.decomposition import PCA
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsClassifier
from umap import UMAP

from rxnscope.atlas.building import built_vectors
from rxnscope.atlas.index import Index
from rxnscope.atlas.layout import SIDE, place
from rxnscope.atlas.library import open_library
from rxnscope.atlas.novelty import distances, occurrences
from rxnscope.embedding.focus import DEFAULT_FOCUS, weighted
from rxnscope.pipeline import Pipeline

QUERIES, MAPPED = 2000, 50_000


def new_transformations(library, vectors, products, chance):
    codes, class_of = library.classes
    named = np.array([code.count(".") == 2 for code in codes])
    left_out = chance.choice(np.flatnonzero(named & (np.bincount(class_of) >= 200)), 10, False)
    print("Left out:", "; ".join(library.names[codes[at]] for at in left_out))
    new = np.isin(class_of, left_out)
    novel = np.concatenate(
        [chance.choice(np.flatnonzero(class_of == at), QUERIES // 10, False) for at in left_out]
    )
    usual = chance.choice(np.flatnonzero(~new), QUERIES, False)
    queries = np.concatenate([novel, usual])
    kept = ~new & ~np.isin(products, products[queries])
    keys, index = library.column("surroundings"), Index.build(vectors[kept])
    twins = occurrences(keys[queries], np.sort(keys[kept]))
    scores = distances(
        index, vectors[queries].astype(np.float32), twins, vectors[kept].__getitem__
    )[2][:, 1]
    truth, has_name = new[queries], named[class_of[queries]]
    print(f"AUROC against the rest of the library: {roc_auc_score(truth, scores):.3f}")
    print(
        f"AUROC against its named reactions: {roc_auc_score(truth[has_name], scores[has_name]):.3f}"
    )


def placement(library, vectors, products, chance):
    codes, class_of = library.classes
    superclass = np.array([code.partition(".")[0] for code in codes])[class_of]
    queries = chance.choice(np.flatnonzero(superclass != ""), QUERIES, False)
    known = chance.choice(np.flatnonzero(~np.isin(products, products[queries])), MAPPED, False)
    given, asked = (
        weighted(vectors[ids].astype(np.float32), DEFAULT_FOCUS) for ids in (known, queries)
    )
    pca = PCA(50, random_state=0).fit(given)
    umap = UMAP(min_dist=0.3, n_epochs=120, init="pca").fit(pca.transform(given))
    low, span = umap.embedding_.min(0), np.ptp(umap.embedding_, axis=0)
    points, index = (umap.embedding_ - low) / span * SIDE, Index.build(vectors[known])
    umap.transform(pca.transform(asked[:200]))  # compiles it, and builds its search graph

    def ours():
        ids, similarities = index.nearest(
            vectors[queries].astype(np.float32), DEFAULT_FOCUS, 10, cells=8
        )
        return place(points[ids], similarities)

    judge = KNeighborsClassifier(10).fit(points, superclass[known])
    for name, run in {
        "ours": ours,
        "UMAP": lambda: (umap.transform(pca.transform(asked)) - low) / span * SIDE,
    }.items():
        start = time.perf_counter()
        placed, seconds = run(), time.perf_counter() - start
        share = judge.score(placed, superclass[queries])
        print(f"{name}: {share:.3f} beside their superclass, {seconds:.2f} s")


def main():
    work, pipeline = arguments(__doc__, "work").work, Pipeline.shipped()
    library, vectors = open_library(pipeline.folder), built_vectors(work, pipeline)
    products = library.table["product"].combine_chunks().dictionary_encode().indices.to_numpy()
    for part in (new_transformations, placement):
        part(library, vectors, products, np.random.default_rng(0))


if __name__ == "__main__":
    main()
