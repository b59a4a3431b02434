"""The FAISS index: product-quantised codes of every library reaction's two parts.

Codes only draw up a short list. Search embeds that list again, so every similarity is exact.
"""

from pathlib import Path

import faiss
import numpy as np
import pyarrow as pa

from rxnscope.embedding.focus import CENTRE_SIZE, weights
from rxnscope.errors import StorageError
from rxnscope.files import written_whole

_DIMENSIONS_A_BYTE = 4
_CELLS = 2048
_DECODED = 4000


class Index:
    def __init__(self, index: faiss.IndexIVFPQ) -> None:
        self._index = index
        index.make_direct_map()

    def __len__(self) -> int:
        return self._index.ntotal

    @classmethod
    def build(cls, vectors: np.ndarray) -> "Index":
        count, size = vectors.shape
        bits = min(8, int(np.log2(count)))  # a tiny library cannot fill 256 codes
        cells = min(_CELLS, max(count // 200, 1))
        index = faiss.IndexIVFPQ(faiss.IndexFlatL2(size), size, cells, size // _DIMENSIONS_A_BYTE,
                                 bits, faiss.METRIC_INNER_PRODUCT)  # fmt: skip
        index.cp.niter, index.cp.spherical, index.pq.cp.niter = 10, False, 12
        index.cp.min_points_per_centroid = index.pq.cp.min_points_per_centroid = 1
        index.train(vectors[:: max(count // 100_000, 1)].astype(np.float32))
        for start in range(0, count, 100_000):
            index.add(vectors[start : start + 100_000].astype(np.float32))
        # Cells are filled by distance, which makes residuals small, and scored by inner product.
        scorer = faiss.IndexFlatIP(size)
        scorer.add(index.quantizer.reconstruct_n(0, cells))
        index.quantizer = scorer
        return cls(faiss.clone_index(index))  # the copy owns its parts

    @classmethod
    def load(cls, path: Path) -> "Index":
        try:
            with pa.CompressedInputStream(str(path), "zstd") as file:
                return cls(faiss.deserialize_index(np.frombuffer(file.read(), np.uint8)))
        except (OSError, RuntimeError) as cause:
            raise StorageError(f"The index {path} is missing or damaged ({cause}).") from None

    def save(self, path: Path) -> None:
        self._index.make_direct_map(False)
        packed = pa.Codec("zstd", 15).compress(faiss.serialize_index(self._index), asbytes=True)
        self._index.make_direct_map()
        with written_whole(path) as temporary:
            temporary.write_bytes(packed)

    def decoded(self, ids: np.ndarray) -> np.ndarray:
        """Approximate vectors, with each part brought back to unit length."""
        vectors = self._index.reconstruct_batch(ids)
        for part in (vectors[:, :CENTRE_SIZE], vectors[:, CENTRE_SIZE:]):
            part /= np.sqrt(np.einsum("ij,ij->i", part, part))[:, None]
        return vectors

    def nearest(
        self,
        vectors: np.ndarray,
        focus: float,
        count: int,
        allowed: np.ndarray | None = None,
        cells: int | None = None,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Ids [queries, count], best first, and their approximate similarities; both are -1 where
        there are too few. `allowed` is a mask over the ids.

        `cells` limits the scan to that many of the nearest cells; the default is all of them.
        """
        queries = vectors * weights(focus)
        options = faiss.SearchParametersIVF(nprobe=cells or self._index.nlist)
        if allowed is not None:
            bits = np.packbits(allowed, bitorder="little")
            options.sel = selector = faiss.IDSelectorBitmap(bits)  # noqa: F841 (keeps it alive)
        # Coding changes a vector's length by more than near neighbours differ, so many are decoded.
        wide = max(4 * count if cells else _DECODED, count)
        found = self._index.search(queries, wide, params=options)[1]
        decoded = self.decoded(found.clip(0).ravel()).reshape(*found.shape, -1)
        similarities = np.where(found >= 0, np.einsum("qkd,qd->qk", decoded, queries), -1)
        best = np.lexsort((found, -similarities.round(5)))[:, :count]
        return np.take_along_axis(found, best, 1), np.take_along_axis(similarities, best, 1)
