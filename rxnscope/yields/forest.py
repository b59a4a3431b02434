"""Extra trees, fitted by scikit-learn and kept as plain arrays, so that no pickle is needed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rxnscope.yields.factors import Described


def _features(levels: Sequence[Described], codes: np.ndarray) -> np.ndarray:
    return np.hstack([each.features[codes[:, at]] for at, each in enumerate(levels)])


@dataclass
class Forest:
    roots: np.ndarray
    children: np.ndarray  # [nodes, 2]; a leaf is its own child
    feature: np.ndarray
    number: np.ndarray  # a threshold, or a leaf's prediction

    @classmethod
    def fit(
        cls, levels: Sequence[Described], codes: np.ndarray, y: np.ndarray, size: int
    ) -> "Forest":
        from sklearn.tree import ExtraTreeRegressor

        features = np.asfortranarray(_features(levels, codes))
        trees = [
            ExtraTreeRegressor(max_features=0.15, random_state=seed)
            .fit(features, y, check_input=False)
            .tree_
            for seed in range(size)
        ]
        counts = np.array([tree.node_count for tree in trees])
        roots = np.cumsum(counts) - counts
        children = np.vstack([np.stack([t.children_left, t.children_right], 1) for t in trees])
        leaf = children[:, 0] < 0
        children = np.where(
            leaf[:, None], np.arange(len(leaf))[:, None], children + roots.repeat(counts)[:, None]
        )
        feature, threshold = (
            np.concatenate([getattr(t, n) for t in trees]) for n in ("feature", "threshold")
        )
        number = np.where(leaf, np.concatenate([t.value.ravel() for t in trees]), threshold)
        return cls(
            roots,
            children.astype(np.int32),
            feature.clip(0).astype(np.int32),
            number.astype(np.float32),
        )

    def __call__(self, levels: Sequence[Described], codes: np.ndarray) -> np.ndarray:
        found = []
        for start in range(0, len(codes), 2000):
            features = _features(levels, codes[start : start + 2000])
            nodes, rows = np.tile(self.roots, (len(features), 1)), np.arange(len(features))[:, None]
            while True:
                right = features[rows, self.feature[nodes]] > self.number[nodes]
                below = self.children[nodes, right.view(np.int8)]
                if np.array_equal(below, nodes):
                    break
                nodes = below
            found.append(self.number[nodes].mean(1))
        return np.concatenate(found)
