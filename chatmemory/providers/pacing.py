"""Reads a slow stream in gulps. Waking the whole chain of advisors for every token would cost more than the turn."""

import asyncio
import time

REST_SECONDS = 0.1
OPENING_CHARS = 40  # the first word lies within these, and is never held up
BACKLOG_BYTES = 8192  # a read this large means that more is waiting


class Pacer:
    def __init__(self) -> None:
        self._chars = 0
        self._started = 0.0

    async def rest(self, chars: int, read_bytes: int) -> None:
        """Call it after each read. A reply that arrives within one rest's time never rests."""
        self._chars += chars
        self._started = self._started or time.monotonic()
        slow = time.monotonic() - self._started > REST_SECONDS
        if slow and self._chars > OPENING_CHARS and read_bytes < BACKLOG_BYTES:
            await asyncio.sleep(REST_SECONDS)
