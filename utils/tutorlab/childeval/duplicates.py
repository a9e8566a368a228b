"""Dropping near-duplicates with FAISS."""

import numpy as np
from loky import ProcessPoolExecutor

BLOCK = 1024


def distinct(vectors: np.ndarray, threshold: float) -> np.ndarray:
    """Which unit vectors to keep: each whose cosine with every earlier kept one is under the threshold.

    FAISS runs in a process of its own: on macOS, its OpenMP runtime and torch's abort a process that loads both.
    """
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(_distinct, vectors, threshold).result()


def _distinct(vectors: np.ndarray, threshold: float) -> np.ndarray:
    """The search is exact. It goes block by block, so that memory does not depend on how many are alike."""
    import faiss

    kept = np.zeros(len(vectors), bool)
    index = faiss.IndexFlatIP(vectors.shape[-1])
    for start in range(0, len(vectors), BLOCK):
        block = np.ascontiguousarray(vectors[start : start + BLOCK], "float32")
        fresh = index.search(block, 1)[0][:, 0] < threshold
        alike = block @ block.T >= threshold
        for place in range(len(block)):
            if fresh[place]:
                fresh[place + 1 :] &= ~alike[place, place + 1 :]
        kept[start : start + BLOCK] = fresh
        index.add(block[fresh])
    return kept
