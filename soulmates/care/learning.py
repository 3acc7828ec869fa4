"""What the two classifiers share: the example messages, and a cache for what is fitted to them."""

import hashlib
import logging
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs
from numpy.typing import NDArray

logger = logging.getLogger(__name__)

Arrays = dict[str, NDArray[Any]]

# A crisis scores 1 and a harmless message -1. One that is like no example scores this, since most chat is harmless.
UNFAMILIAR = -0.5
_PACKAGE = Path(__file__).parent


def read_examples() -> dict[str, bool]:
    """Each message, and whether it is a crisis."""
    return {
        line: name == "crisis"
        for name in ("crisis", "harmless")
        for line in (_PACKAGE / "examples" / f"{name}.txt").read_text("utf-8").splitlines()
        if line and not line.startswith("#")
    }


def targets(labels: list[bool]) -> NDArray[np.float32]:
    """How far each example's score should be from UNFAMILIAR."""
    return (np.where(labels, 1, -1) - UNFAMILIAR).astype(np.float32)


def cache_folder() -> Path:
    return platformdirs.user_cache_path("aifriends", appauthor=False) / "crisis"


def cached(name: str, fit: Callable[[dict[str, bool]], Arrays]) -> Arrays:
    """What `fit` makes of the examples. It runs again when they change, or the code of this package does."""
    examples = read_examples()
    recipe = repr((name, examples, [source.read_bytes() for source in sorted(_PACKAGE.rglob("*.py"))]))
    path = cache_folder() / f"{hashlib.sha256(recipe.encode()).hexdigest()[:32]}.npz"
    try:
        with path.open("rb") as file:
            return dict(np.load(file))
    except (OSError, ValueError, EOFError, zipfile.BadZipFile):
        arrays = fit(examples)
    _save(arrays, path)
    return arrays


def _save(arrays: Arrays, path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        # Renamed into place, because several workers may start at once.
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder) / path.name
            np.savez(draft, allow_pickle=False, **arrays)
            draft.replace(path)
    except OSError as error:
        logger.warning("Could not cache a crisis classifier, so the next start fits it again: %s", error)
