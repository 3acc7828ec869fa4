"""Shares a model that serves one call at a time between people and background work, across threads."""

import asyncio
import contextlib
import math
import threading
import time
from collections.abc import Awaitable, Callable, Iterator
from typing import Any, TypeVar

from chatmemory.errors import Busy

T = TypeVar("T")

POLL_SECONDS = 0.25


class RightOfWay:
    def __init__(self, quiet_seconds: float) -> None:
        self.quiet_seconds = quiet_seconds
        self._lock = threading.Lock()
        self._waited_for = 0
        self._last_ended = -math.inf
        self._background: asyncio.Future[Any] | None = None

    @contextlib.contextmanager
    def foreground(self) -> Iterator[None]:
        """Marks a call that somebody waits for, and stops the background call if there is one."""
        with self._lock:
            self._waited_for += 1
            if task := self._background:
                task.get_loop().call_soon_threadsafe(task.cancel)
        try:
            yield
        finally:
            with self._lock:
                self._waited_for -= 1
                self._last_ended = time.monotonic()

    async def background(self, work: Callable[[], Awaitable[T]]) -> T:
        """Runs `work` once all has been quiet for a while. Raises Busy if a foreground call cuts in."""
        while not (task := self._start_if_quiet(work)):  # noqa: ASYNC110 (callers are on different loops)
            await asyncio.sleep(POLL_SECONDS)
        try:
            return await task
        except asyncio.CancelledError:
            caller = asyncio.current_task()
            if caller and caller.cancelling():
                raise
            raise Busy("The background call gave way to one that somebody is waiting for.") from None
        finally:
            with self._lock:
                self._background = None

    def _start_if_quiet(self, work: Callable[[], Awaitable[T]]) -> asyncio.Future[T] | None:
        with self._lock:
            if self._waited_for or self._background or time.monotonic() - self._last_ended < self.quiet_seconds:
                return None
            self._background = asyncio.ensure_future(work())
            return self._background
