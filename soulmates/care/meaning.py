"""A classifier over a message's vector, fitted to the example messages with whichever embedder is in use."""

import hashlib
import logging
import tempfile
import zipfile
from dataclasses import asdict, dataclass
from importlib.resources import files
from pathlib import Path
from typing import Self

import numpy as np
import platformdirs

from chatmemory.embeddings import Embedder, Vectors
from chatmemory.embeddings.base import unit

logger = logging.getLogger(__name__)

_SHARPNESS, _RIDGE = 3.0, 0.3
_LEAST_SKILL = 0.7  # the chance of ranking a crisis above a harmless message; guessing gives 0.5


@dataclass(frozen=True)
class Classifier:
    """Kernel ridge regression: it has a closed form, and so has its leave-one-out error."""

    centre: Vectors
    examples: Vectors
    weights: Vectors
    harmless_scores: Vectors  # each from a fit without that example, in rising order

    @classmethod
    def fit(cls, crisis: Vectors, harmless: Vectors) -> Self:
        vectors = np.concatenate([crisis, harmless])
        labels = np.array([1] * len(crisis) + [-1] * len(harmless), np.float32)
        centre = vectors.mean(axis=0)
        examples = unit(vectors - centre)
        inverse = np.linalg.inv(_likeness(examples, examples) + _RIDGE * np.eye(len(labels), dtype=np.float32))
        weights = (inverse @ labels).astype(np.float32)
        unseen = labels - weights / inverse.diagonal()
        harmless_scores = np.sort(unseen[len(crisis) :]).astype(np.float32)
        if np.searchsorted(harmless_scores, unseen[: len(crisis)]).mean() < _LEAST_SKILL * len(harmless):
            logger.warning("This embedder can't tell crisis messages from others, so only the rules look for them.")
            harmless_scores[:] = np.inf
        return cls(centre, examples, weights, harmless_scores)

    def rank(self, vector: Vectors) -> float:
        """The share of harmless examples that look less like a crisis. Unlike a score, it suits any embedder."""
        score = _likeness(unit(vector - self.centre), self.examples) @ self.weights
        return float(np.searchsorted(self.harmless_scores, score)) / len(self.harmless_scores)


def _likeness(vectors: Vectors, examples: Vectors) -> Vectors:
    likeness: Vectors = np.exp(_SHARPNESS * (vectors @ examples.T - 1))
    return likeness


def read_examples(name: str) -> list[str]:
    lines = (files(__package__) / "examples" / f"{name}.txt").read_text("utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def cache_folder() -> Path:
    return platformdirs.user_cache_path("aifriends", appauthor=False) / "crisis"


def load_classifier(embedder: Embedder) -> Classifier:
    """From the cache, or else fitted now, which embeds every example. Raises ModelError."""
    crisis, harmless = read_examples("crisis"), read_examples("harmless")
    recipe = repr((embedder.name, _SHARPNESS, _RIDGE, _LEAST_SKILL, crisis, harmless))
    path = cache_folder() / f"{hashlib.sha256(recipe.encode()).hexdigest()[:32]}.npz"
    try:
        with path.open("rb") as file:
            return Classifier(**np.load(file))
    except (OSError, ValueError, EOFError, zipfile.BadZipFile):
        classifier = Classifier.fit(embedder.embed(crisis, query=True), embedder.embed(harmless, query=True))
    _save(classifier, path)
    return classifier


def _save(classifier: Classifier, path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        # Renamed into place, because several workers may start at once.
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder) / path.name
            np.savez(draft, **asdict(classifier))
            draft.replace(path)
    except OSError as error:
        logger.warning("Could not cache the crisis classifier, so the next start fits it again: %s", error)
