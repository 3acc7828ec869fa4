"""Orders a conversation's messages by a weighted sum of signals. docs/recall.md explains them."""

from datetime import tzinfo

import numpy as np
from numpy.typing import NDArray

from chatmemory.embeddings import Vectors
from chatmemory.recall import signals
from chatmemory.recall.query import Query
from chatmemory.recall.snapshot import Snapshot

# For a query in words with stems (English), and for one in syllables (Korean), whose terms are less telling.
WEIGHTS = {
    "words": (0.0, 1.2),
    "words nearby": (2.0, 0.6),
    "words in the question before": (0.6, 0.6),
    "words in the sitting": (0.85, 0.2),
    "meaning": (0.35, 1.0),
    "meaning around": (0.2, 0.2),
    "best meaning nearby": (0.45, 0.1),
    "date": (3.1, 3.1),
    "speaker": (1.8, 2.0),
    "fresh words": (0.35, 1.5),
    "substance": (0.0, 1.5),
    "specifics": (0.6, 0.6),
    "of self": (0.2, 0.2),
    "tells time": (0.5, 0.3),
    "opens a sitting": (0.9, 0.9),
    "asks": (-0.6, -1.0),
    "length": (-1.2, 0.0),
}
# A message is a candidate only if one of these signals passes its floor.
FLOORS = {"words nearby": 0, "best meaning nearby": 0.5, "date": 0.2}
MARGIN = 12  # points; what lies further below the best message is noise


def rank(
    snapshot: Snapshot, query: Query, vector: Vectors | None, zone: tzinfo, *, among: int, most: int
) -> NDArray[np.intp]:
    """The positions worth recalling among the first messages, best first."""
    found = signals.by_words(snapshot, query) | signals.by_meaning(snapshot, vector)
    found |= signals.by_date(snapshot, query, zone) | signals.by_nature(snapshot, query)
    scores, related = np.zeros(len(snapshot), np.float32), np.zeros(len(snapshot), bool)
    for name, values in found.items():
        scores += WEIGHTS[name][query.syllabic] * values
        if name in FLOORS:
            related |= values > FLOORS[name]
    scores = np.where(related, scores, np.float32(-np.inf))[:among]
    candidates = np.flatnonzero(scores > scores.max(initial=-np.inf) - MARGIN)
    if len(candidates) > most:
        candidates = candidates[np.argpartition(-scores[candidates], most)[:most]]
    return candidates[np.lexsort((-candidates, -scores[candidates]))]
