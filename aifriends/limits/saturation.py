"""Keeps a model from being sent more calls than it can serve."""

import asyncio
import threading
from collections import deque
from collections.abc import AsyncIterator
from concurrent.futures import Future, InvalidStateError
from contextlib import aclosing, asynccontextmanager, suppress

from django.conf import settings

from chatmemory.advisors.base import Advisor
from chatmemory.chat import ChatRequest, Next, Stream
from chatmemory.errors import Busy
from chatmemory.providers import get_provider

POLL_SECONDS = 0.1


class Slots:
    """A fair semaphore for several event loops. Background work borrows free slots, and no player waits for it."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._line: deque[Future[None]] = deque()  # the first `size` of them hold the slots
        self._borrowed = 0
        self._lock = threading.Lock()

    @asynccontextmanager
    async def hold(self, patience: float) -> AsyncIterator[None]:
        ticket: Future[None] = Future()
        with self._lock:
            self._line.append(ticket)
            must_wait = len(self._line) > self.size
        try:
            if must_wait:
                async with _or_busy(patience):
                    await asyncio.wrap_future(ticket)
            yield
        finally:
            with self._lock, suppress(IndexError, InvalidStateError):  # nobody waits, or nobody has moved up
                self._line.remove(ticket)
                self._line[self.size - 1].set_result(None)

    @asynccontextmanager
    async def borrow(self, patience: float) -> AsyncIterator[None]:
        async with _or_busy(patience):
            while not self._try_to_borrow():  # noqa: ASYNC110
                await asyncio.sleep(POLL_SECONDS)
        try:
            yield
        finally:
            with self._lock:
                self._borrowed -= 1

    def _try_to_borrow(self) -> bool:
        with self._lock:
            is_free = len(self._line) + self._borrowed < self.size
            self._borrowed += is_free
            return is_free


@asynccontextmanager
async def _or_busy(seconds: float) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(seconds):
            yield
    except TimeoutError:
        raise Busy(f"No slot came free within {seconds:g} s (LLM_CONCURRENCY, LLM_QUEUE_SECONDS).") from None


class QueueAdvisor(Advisor):
    order = 960  # outside the daily cap, so that a call that is never made isn't counted
    in_background = True

    def __init__(self) -> None:
        chosen = settings.LLM_CONCURRENCY
        self.slots = Slots(get_provider().concurrency if chosen is None else chosen)

    def around(self, request: ChatRequest, call: Next) -> Stream:
        # Without a limit it stays out of the way of every streamed piece.
        return self._in_a_slot(request, call) if self.slots.size else call(request)

    async def _in_a_slot(self, request: ChatRequest, call: Next) -> Stream:
        slot = self.slots.borrow if request.background else self.slots.hold
        async with slot(settings.LLM_QUEUE_SECONDS), aclosing(call(request)) as events:
            async for event in events:
                yield event
