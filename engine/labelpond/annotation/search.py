"""Finding the unit vectors nearest to a query: exactly, or approximately among very many.

The approximate search scans short codes of all the vectors (product quantisation, by Faiss), and
ranks the best few thousand by their true cosines. An inverted file or a graph would scan less, but
is built around the photos, and a sentence's vector lies far from all of them.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from labelpond.arrays import release_pages

LARGEST_EXACT = 150_000  # each exact search among so many reads up to half a gigabyte
LARGEST_GATHERED = 20_000
TRAINING_SAMPLE = 10_000
VECTORS_PER_CHUNK = 20_000
VALUES_PER_CODE = 4
FEWEST_CANDIDATES, CANDIDATES_PER_RESULT = 4000, 2


@dataclass(frozen=True, eq=False)
class VectorSearch:
    vectors: np.ndarray  # photos by values, each of unit length; float32, or float16 beside codes
    codes: np.ndarray | None = None  # uint8, as `quantised` gives them

    def nearest(
        self, query: np.ndarray, count: int, allowed: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Give at most `count` rows and their cosines, the nearest first.

        `query` is float32, and `allowed` has a bool for each row.
        """
        rows = np.flatnonzero(allowed)
        if len(rows) > LARGEST_GATHERED and self.codes is None:
            cosines = (self.vectors @ query)[rows]
        else:
            if len(rows) > LARGEST_GATHERED:
                rows = self._candidates(query, count, allowed)
            cosines = self.vectors[rows].astype(np.float32, copy=False) @ query
            if self.codes is not None:
                release_pages(self.vectors)  # the next search reads other rows
        best = np.argpartition(-cosines, count)[:count] if count < len(rows) else slice(None)
        rows, cosines = rows[best], cosines[best]
        order = np.lexsort((rows, -cosines))
        return rows[order], cosines[order]

    def _candidates(self, query: np.ndarray, count: int, allowed: np.ndarray) -> np.ndarray:
        """Ask for more of the codes' best until enough of them are allowed."""
        wanted = max(FEWEST_CANDIDATES, CANDIDATES_PER_RESULT * count)
        asked = int(1.1 * wanted / allowed.mean())
        while True:
            rows = self._index.search(query[None], min(asked, len(allowed)))[1][0]
            rows = rows[allowed[rows] & (rows >= 0)]
            if len(rows) >= wanted or asked >= len(allowed):
                return rows[:wanted]
            asked *= 4

    @cached_property
    def _index(self) -> Any:
        import faiss

        assert self.codes is not None
        return faiss.deserialize_index(self.codes)


def quantised(vectors: np.ndarray) -> np.ndarray:
    """Give a saved Faiss index with one bit for each value. The width must divide by four."""
    import faiss

    count, width = vectors.shape
    rows = np.arange(0, count, max(1, count // TRAINING_SAMPLE))
    sample = np.concatenate([*blocks_of(vectors, rows)], dtype=np.float32)
    # Taking one vector from all changes no ranking, and leaves the codes only the differences.
    centre = sample.mean(axis=0)
    index = faiss.IndexPQFastScan(width, width // VALUES_PER_CODE, 4, faiss.METRIC_INNER_PRODUCT)
    index.train(sample - centre)
    for block in blocks_of(vectors, np.arange(count)):
        index.add(block.astype(np.float32) - centre)
    return faiss.serialize_index(index)


def blocks_of(vectors: np.ndarray, rows: np.ndarray) -> Iterator[np.ndarray]:
    """Copy these rising rows a block at a time, so that a mapped file is never whole in memory."""
    starts = np.arange(VECTORS_PER_CHUNK, len(vectors), VECTORS_PER_CHUNK)
    for part in np.split(rows, rows.searchsorted(starts)):
        yield vectors[part]
        release_pages(vectors)
