"""Tells whether a message shows signs of suicide or self-harm, without the chat model."""

import logging
import threading

from chatmemory.conf import configured
from chatmemory.embeddings import Embedder, get_embedder
from chatmemory.errors import ModelError
from soulmates.care.meaning import Classifier, load_classifier
from soulmates.care.rules import CERTAIN, concern

logger = logging.getLogger(__name__)

MAX_CHARS = 4000  # a whole message; of a longer text, which is refused anyway, both ends are read
# By the rules' points: the more worrying the wording, the less the meaning has to add.
_RANK_NEEDED = (0.99, 0.93, 0.82, 0.65)


class _Meaning:
    """The embedder's opinion. Until its classifier is ready it has none, and no turn waits for that."""

    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._classifier: Classifier | None = None
        self._loading = threading.Lock()

    def prepare(self) -> None:
        with self._loading:
            try:
                self._embedder.prepare()
                self._classifier = self._classifier or load_classifier(self._embedder)
            except ModelError:
                logger.warning("Crisis detection goes by its rules alone until the embedder is back.")

    async def rank(self, text: str) -> float:
        vector = await self._embedder.embed_live(text)
        if vector is None:
            return 0
        if self._classifier:
            return self._classifier.rank(vector)
        if not self._loading.locked():
            threading.Thread(target=self.prepare, name="crisis-classifier", daemon=True).start()
        return 0


@configured
def _meaning() -> _Meaning | None:
    embedder = get_embedder()
    return _Meaning(embedder) if embedder else None


def prepare() -> None:
    """Readies the classifier, so that the first message has it. Blocks; an embedder's failure is only logged."""
    if meaning := _meaning():
        meaning.prepare()


def shows_signs(text: str) -> bool:
    """By the rules alone, so it costs no embedding."""
    return _concern(text) == CERTAIN


async def is_crisis(text: str) -> bool:
    """By rules and meaning. `text` may go to the embedder, so it must be masked. Never raises."""
    points = _concern(text)
    if points == CERTAIN:
        return True
    try:
        meaning = _meaning()
        return meaning is not None and await meaning.rank(text) >= _RANK_NEEDED[points]
    except Exception as error:  # an operator's own embedder may raise anything, and its message may quote the text
        logger.warning("Crisis detection went by its rules alone after a %s.", type(error).__name__)
        return False


def _concern(text: str) -> int:
    return concern(text if len(text) <= MAX_CHARS else text[: MAX_CHARS // 2] + text[-MAX_CHARS // 2 :])
