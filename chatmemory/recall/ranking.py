"""Orders a conversation's messages by how likely the query needs them."""

import numpy as np
from numpy.typing import NDArray

from chatmemory.embeddings import Vectors
from chatmemory.recall.query import Query
from chatmemory.recall.snapshot import Snapshot

CANDIDATES = 150


def rank(snapshot: Snapshot, query: Query, vector: Vectors | None, count: int) -> NDArray[np.intp]:
    """The best positions among the first `count`, best first."""
    scores = np.zeros(len(snapshot), np.float32)
    for holders in snapshot.postings.holders(query.terms):
        scores[holders] += np.log(len(snapshot) / (len(holders) + 0.5))
    scores *= 3 / max(scores.max(), 1)
    if snapshot.meanings and vector is not None and len(vector) == len(snapshot.meanings.centre):
        scores[: len(snapshot.meanings)] += 8 * snapshot.meanings.similarity(vector)
    best = np.argsort(-scores[:count])[:CANDIDATES]
    return best[scores[best] > 0]
