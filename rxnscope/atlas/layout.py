"""The map: PCA to 50 dimensions, then UMAP to 2."""

import warnings

import faiss
import numpy as np

SIDE = 100.0  # the map is a square of this size
_NEIGHBOURS = 15
_NEARBY = 1.5


def umap_layout(vectors: np.ndarray, seed: int = 0) -> np.ndarray:
    """[reactions, 2], for unit vectors."""
    # Slow to import, and needed only to build a map.
    from sklearn.decomposition import PCA
    from umap import UMAP

    count = len(vectors)
    pca = PCA(min(50, count - 1), random_state=seed).fit(vectors[:: max(count // 50_000, 1)])
    reduced = np.ascontiguousarray(pca.transform(vectors), np.float32)
    neighbours = min(_NEIGHBOURS, count - 1)
    index = faiss.index_factory(reduced.shape[1], "IVF2048,Flat" if count > 100_000 else "Flat")
    index.train(reduced[:: max(count // 100_000, 1)])
    index.add(reduced)
    if count > 100_000:
        index.nprobe = 4
    squares, ids = index.search(reduced, neighbours)
    distances = np.sqrt(squares.clip(0))
    distances[:, 0] = 0
    with warnings.catch_warnings(action="ignore"):  # of `transform`, which is never used
        points = UMAP(
            n_neighbors=neighbours,
            min_dist=0.3,
            n_epochs=120 if count > 100_000 else None,
            init="pca",
            precomputed_knn=(ids, distances),
            force_approximation_algorithm=True,
            random_state=seed,
        ).fit_transform(reduced)
    low, high = np.quantile(points, [0.0002, 0.9998], axis=0)
    return (2 + (points - low) / np.maximum(high - low, 1e-6) * (SIDE - 4)).clip(0, SIDE)


def place(points: np.ndarray, similarities: np.ndarray) -> np.ndarray:
    """Where reactions go [B, 2], given their neighbours' points [B, k, 2] and similarities [B, k].

    Each joins the weightiest huddle of its neighbours. Their plain mean would often fall in the
    empty space between two clusters.
    """
    weight = np.exp((similarities - similarities.max(1, keepdims=True)) / 0.03)
    together = np.linalg.norm(points[:, :, None] - points[:, None], axis=-1) < _NEARBY
    huddles = together * weight[:, None, :]
    best = huddles[np.arange(len(points)), huddles.sum(2).argmax(1)]
    return (best[..., None] * points).sum(1) / best.sum(1, keepdims=True)
