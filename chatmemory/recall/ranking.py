"""Orders a conversation's messages by a weighted sum of signals. docs/recall.md explains them."""

import numpy as np
from numpy.typing import NDArray

from chatmemory.recall.query import Query
from chatmemory.recall.signals import Signals

# For a query in words with stems (English), and for one in syllables (Korean), whose terms are less telling.
# benchmarks/recall_weights.py compares them with a fresh fit.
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


def weights_for(query: Query) -> dict[str, float]:
    return {name: pair[query.syllabic] for name, pair in WEIGHTS.items()}


def rank(signals: Signals, weights: dict[str, float], *, among: int, most: int) -> NDArray[np.intp]:
    """The positions worth recalling among the first messages, best first."""
    scores, related = np.zeros(among, np.float32), np.zeros(among, bool)
    for name, values in signals.items():
        scores += weights[name] * values[:among]
        if name in FLOORS:
            related |= values[:among] > FLOORS[name]
    scores = np.where(related, scores, np.float32(-np.inf))
    candidates = np.flatnonzero(scores > scores.max(initial=-np.inf) - MARGIN)
    if len(candidates) > most:
        candidates = candidates[np.argpartition(-scores[candidates], most)[:most]]
    return candidates[np.lexsort((-candidates, -scores[candidates]))]
