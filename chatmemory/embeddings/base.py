"""The interface of an embedder, and how a turn is shielded from a slow or dead one."""

import asyncio
import hashlib
import logging
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray

from chatmemory.embeddings.expiring import ExpiringCache
from chatmemory.errors import ModelError

logger = logging.getLogger(__name__)

Vectors = NDArray[np.float32]

MAX_CHARS = 2000  # of a longer text, the start stands for the whole
WAIT_SECONDS = 1.0  # the longest that a turn waits for a vector
REST_SECONDS = 60.0  # between attempts on an embedder that has failed
MAX_WAITING = 200  # live messages in the queue; turns beyond that go without a vector
RECENT_VECTORS, RECENT_SECONDS = 2000, 600


class Embedder(ABC):
    """Cheap to construct, and usable from several threads."""

    name: str  # identifies the vector space: vectors of different names can't be compared
    symmetric = True  # a text has the same vector as a query and as a stored message
    threads = 1  # live messages that are embedded at once

    def __init__(self) -> None:
        self._loading = threading.Lock()
        self._loaded = False
        self._failed_at: float | None = None
        self._slow = False
        self._pool = ThreadPoolExecutor(self.threads, thread_name_prefix="embedder")
        self._guard = threading.Lock()
        self._waiting = 0
        self._recent: ExpiringCache[bytes, Future[Vectors | None]] = ExpiringCache(RECENT_VECTORS, RECENT_SECONDS)

    @abstractmethod
    def _load(self) -> None: ...

    @abstractmethod
    def _embed(self, texts: Sequence[str], query: bool) -> Sequence[Sequence[float]] | Vectors:
        """One row for each text, of any length."""

    @property
    def failed(self) -> bool:
        """The last attempt failed."""
        return self._failed_at is not None

    @property
    def resting(self) -> bool:
        """It failed too recently to be tried again."""
        failed_at = self._failed_at
        return failed_at is not None and time.monotonic() - failed_at < REST_SECONDS

    def prepare(self) -> None:
        """Blocks until texts can be embedded, or raises ModelError. Safe to call again."""
        with self._loading:
            if not self._loaded:
                with self._watched():
                    self._load()
                self._loaded = True

    def embed(self, texts: Sequence[str], *, query: bool = False) -> Vectors:
        """A unit vector for each of one or more texts. Blocks, and raises ModelError."""
        self.prepare()
        places = {text: place for place, text in enumerate(dict.fromkeys(texts))}
        with self._watched():
            rows = self._embed([text[:MAX_CHARS].strip() or "…" for text in places], query)
            return unit(_checked(rows, len(places)))[[places[text] for text in texts]]

    async def embed_live(self, text: str) -> Vectors | None:
        """The query vector of a message that somebody is waiting on, or None rather than a delay or an error.

        The same text is embedded once, however many callers ask for it.
        """
        future = self.begin(text)
        if future is None:
            return None
        if not future.done() and not (self._slow or self.failed):
            await asyncio.wait([asyncio.wrap_future(future)], timeout=WAIT_SECONDS)
            self._slow = not future.done()
        return future.result() if future.done() else None

    def recent(self, text: str) -> Vectors | None:
        """The query vector of a live message, if it is ready. Never blocks."""
        future = self._recent.get(_digest(text))
        return future.result() if future and future.done() else None

    def forget_recent(self) -> None:
        self._recent.clear()

    def begin(self, text: str) -> "Future[Vectors | None] | None":
        """Starts on the vector that `embed_live` will be asked for. Never blocks."""
        key = _digest(text)
        with self._guard:
            if future := self._recent.get(key):
                return future
            # While it is in trouble, one message at a time finds out whether it has recovered.
            if self.resting or self._waiting >= (1 if self._slow or self.failed else MAX_WAITING):
                return None
            self._waiting += 1
            future = self._pool.submit(self._embed_waiting, text)
            self._recent.put(key, future)
            return future

    def _embed_waiting(self, text: str) -> Vectors | None:
        started = time.monotonic()
        try:
            vector: Vectors = self.embed([text], query=True)[0]
        except ModelError:
            with self._guard:
                self._recent.discard(_digest(text))
            return None
        finally:
            with self._guard:
                self._waiting -= 1
        self._slow = time.monotonic() - started > WAIT_SECONDS
        return vector

    @contextmanager
    def _watched(self) -> Iterator[None]:
        """Records how an attempt went. Any failure becomes a ModelError, since a library's own may quote the text."""
        try:
            yield
        except Exception as cause:
            error = cause if isinstance(cause, ModelError) else ModelError(f"Embedding raised {type(cause).__name__}.")
            if not self.failed:
                logger.warning("The embedder failed, so recall goes by words alone until it is back. %s", error)
            self._failed_at = time.monotonic()
            raise error from None
        self._failed_at = None


def unit(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return scaled


def _checked(rows: Sequence[Sequence[float]] | Vectors, count: int) -> Vectors:
    vectors = np.asarray(rows, np.float32)
    if vectors.ndim != 2 or len(vectors) != count or not vectors.size or not np.isfinite(vectors).all():
        raise ModelError("The embedding model did not return one vector for each text.")
    return vectors


def _digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=16).digest()
