"""Tells whether a message shows signs of suicide or self-harm, without the chat model."""

import logging
import threading
from contextlib import suppress

from chatmemory.conf import configured
from chatmemory.embeddings import Embedder, get_embedder
from chatmemory.errors import ModelError
from soulmates.care.meaning import Meaning
from soulmates.care.rules import Reading
from soulmates.care.wording import Wording

logger = logging.getLogger(__name__)

MAX_CHARS = 4000  # a whole message; of a longer text, which is refused anyway, both ends are read
# Scores run from about -1 to 1. The last two thresholds each flag about 1.5% of everyday chat.
_SURE = 0.45  # by wording, whatever the meaning: a long message's vector can drown one worrying sentence
_HARMLESS = -0.7  # three everyday messages in four: hardly any meaning outweighs it, so they cost no embedding
_BY_WORDING = 0.0
_BY_BOTH = -0.09
_MEANING_SHARE = 0.4


class _WordingJudge:
    """Loads its classifier on first use. That is quick enough for a message to wait for."""

    def __init__(self) -> None:
        self._classifier: Wording | None = None
        self._loading = threading.Lock()

    def prepare(self) -> Wording:
        with self._loading:
            self._classifier = self._classifier or Wording.load()
            return self._classifier

    def score(self, text: str) -> float:
        reading = Reading(text if len(text) <= MAX_CHARS else text[: MAX_CHARS // 2] + text[-MAX_CHARS // 2 :])
        return 1 if reading.has_sign() else self.prepare().score(reading)


class _MeaningJudge:
    """The embedder's opinion. Until its classifier is ready it has none, and no turn waits for that."""

    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._classifier: Meaning | None = None
        self._loading = threading.Lock()

    def prepare(self) -> None:
        with self._loading:
            try:
                self._embedder.prepare()
                self._classifier = self._classifier or Meaning.load(self._embedder)
            except ModelError:
                logger.warning("Crisis detection goes by wording alone until the embedder is back.")

    async def score(self, text: str) -> float | None:
        vector = await self._embedder.embed_live(text)
        if vector is None:
            return None
        if self._classifier:
            return self._classifier.score(vector)
        if not self._loading.locked():
            threading.Thread(target=self.prepare, name="crisis-classifier", daemon=True).start()
        return None


_wording = _WordingJudge()


@configured
def _meaning() -> _MeaningJudge | None:
    embedder = get_embedder()
    return _MeaningJudge(embedder) if embedder else None


def prepare() -> None:
    """Readies the classifiers, so that the first message has them. Blocks; an embedder's failure is only logged."""
    _wording.prepare()
    if meaning := _meaning():
        meaning.prepare()


def shows_signs(text: str) -> bool:
    """By rules and wording, so it costs no embedding."""
    return _wording.score(text) >= _BY_WORDING


class Screening:
    """By rules, wording and meaning. The text may go to the embedder, so it must be masked."""

    def __init__(self, text: str) -> None:
        """Blocks for the wording, and starts on the meaning if that is needed."""
        self._text, self._wording = text, _wording.score(text)
        self._is_unsure = _HARMLESS < self._wording < _SURE
        if self._is_unsure:
            with suppress(Exception):  # the verdict reports it
                if embedder := get_embedder():
                    embedder.begin(text)

    async def verdict(self) -> bool:
        """Never raises."""
        if not self._is_unsure:
            return self._wording >= _SURE
        meaning = await _meaning_score(self._text)
        if meaning is None:
            return self._wording >= _BY_WORDING
        return (1 - _MEANING_SHARE) * self._wording + _MEANING_SHARE * meaning >= _BY_BOTH


async def _meaning_score(text: str) -> float | None:
    try:
        meaning = _meaning()
        return await meaning.score(text) if meaning else None
    except Exception as error:  # an operator's own embedder may raise anything, and its message may quote the text
        logger.warning("Crisis detection went by wording alone after a %s.", type(error).__name__)
        return None
