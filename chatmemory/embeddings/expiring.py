"""Memory for what was derived from people's words, which must not outstay its time even in an idle process."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

from cachetools import TTLCache

K = TypeVar("K")
V = TypeVar("V")


class ExpiringCache(Generic[K, V]):
    """Thread-safe and bounded. The least recently used entries make room; one that is too large takes it all."""

    def __init__(self, capacity: int, seconds: float, size: Callable[[V], int] = lambda value: 1) -> None:
        self._entries: TTLCache[K, V] = TTLCache(capacity, seconds, getsizeof=lambda value: min(size(value), capacity))
        self._guard = threading.Lock()
        self._sweeping = False

    def get(self, key: K) -> V | None:
        with self._guard:
            return self._entries.get(key)

    def put(self, key: K, value: V) -> None:
        with self._guard:
            self._entries[key] = value
            if not self._sweeping:
                self._sweep_later()

    def discard(self, key: K) -> None:
        with self._guard:
            self._entries.pop(key, None)

    def clear(self) -> None:
        with self._guard:
            self._entries.clear()

    def _sweep_later(self) -> None:
        self._sweeping = True
        timer = threading.Timer(self._entries.ttl / 10, self._sweep)
        timer.daemon = True
        timer.start()

    def _sweep(self) -> None:
        with self._guard:
            self._entries.expire()
            self._sweeping = False
            if self._entries:
                self._sweep_later()
