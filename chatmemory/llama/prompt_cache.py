"""Drops the prompts that llama.cpp keeps in memory. Only the end of its process frees them all."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class PromptCache:
    def __init__(self, stop_server: Callable[[], None]) -> None:
        self._stop_server = stop_server
        self._lock = threading.Lock()
        self._calls = 0
        self._is_used = self._is_due = False

    @contextmanager
    def call(self) -> Iterator[None]:
        with self._lock:
            self._calls += 1
            self._is_used = True
        try:
            yield
        finally:
            with self._lock:
                self._calls -= 1
                self._stop_if_due()

    def drop(self) -> None:
        """At once, or else when the running calls have ended, so that nobody's reply is cut off."""
        with self._lock:
            self._is_due = self._is_used
            self._stop_if_due()

    def _stop_if_due(self) -> None:
        if self._is_due and not self._calls:
            self._stop_server()
            self._is_used = self._is_due = False
