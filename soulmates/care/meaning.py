"""A classifier over a message's vector, fitted to the example messages with whichever embedder is in use."""

import logging
import zlib
from dataclasses import dataclass
from typing import Self

import numpy as np

from chatmemory.embeddings import Embedder, Vectors
from chatmemory.embeddings.base import unit
from soulmates.care.learning import UNFAMILIAR, cached, targets

logger = logging.getLogger(__name__)

MAX_EMBEDDED = 2200  # examples; more would slow the first start for little gain
_SHARPNESS, _RIDGE = 1.5, 0.2
_LEAST_SKILL = 0.7  # the chance of ranking a crisis above a harmless message; guessing gives 0.5


@dataclass(frozen=True)
class Meaning:
    """Kernel ridge regression: it has a closed form, and so has its leave-one-out error."""

    centre: Vectors
    examples: Vectors
    weights: Vectors  # all zero for an embedder that can't tell the examples apart

    @classmethod
    def load(cls, embedder: Embedder) -> Self:
        """From the cache, or else fitted now, which embeds the examples. Raises ModelError."""
        return cls(**cached(f"meaning by {embedder.name}", lambda examples: vars(cls.fit(examples, embedder))))

    @classmethod
    def fit(cls, examples: dict[str, bool], embedder: Embedder) -> Self:
        texts = sorted(examples, key=lambda text: zlib.crc32(text.encode()))[:MAX_EMBEDDED]
        vectors = embedder.embed(texts, query=True)
        centre = vectors.mean(axis=0)
        vectors = unit(vectors - centre)
        wanted = targets([examples[text] for text in texts])
        inverse = np.linalg.inv(_likeness(vectors, vectors) + _RIDGE * np.eye(len(texts), dtype=np.float32))
        weights = (inverse @ wanted).astype(np.float32)
        unseen = wanted - weights / inverse.diagonal()
        if np.greater.outer(unseen[wanted > 0], unseen[wanted < 0]).mean() < _LEAST_SKILL:
            logger.warning("This embedder can't tell crisis messages from others, so only the wording is judged.")
            weights[:] = 0
        return cls(centre, vectors, weights)

    def score(self, vector: Vectors) -> float | None:
        """About 1 for a crisis and -1 for a harmless message, or None if the embedder is no judge."""
        if not self.weights.any():
            return None
        return UNFAMILIAR + float(_likeness(unit(vector - self.centre), self.examples) @ self.weights)


def _likeness(vectors: Vectors, examples: Vectors) -> Vectors:
    likeness: Vectors = np.exp(_SHARPNESS * (vectors @ examples.T - 1))
    return likeness
