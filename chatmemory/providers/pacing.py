"""Reads a slow stream in gulps. Waking the whole chain of advisors for every token would cost more than the turn."""

import asyncio
import time
from typing import Any

REST_SECONDS = 0.25
OPENING_CHARS = 20  # the first word lies within these, and is never held up
BACKLOG_BYTES = 8192  # a read this large means that more is waiting


def open_socket(response: Any) -> asyncio.Transport | None:
    """None once the whole body has arrived. The SDK has no public way to it, so a test pins this one."""
    try:
        socket: asyncio.Transport = response.stream._stream._aiohttp_response.connection.transport
        return socket if socket.is_reading() else None
    except AttributeError:
        return None


class Pacer:
    def __init__(self, response: object) -> None:
        self._response = response
        self._chars = 0
        self._started = 0.0

    async def rest(self, chars: int, read_bytes: int) -> None:
        """Call it after each read. A reply that arrives within one rest's time never rests."""
        self._chars += chars
        self._started = self._started or time.monotonic()
        slow = time.monotonic() - self._started > REST_SECONDS
        if (
            slow
            and self._chars > OPENING_CHARS
            and read_bytes < BACKLOG_BYTES
            and (socket := open_socket(self._response))
        ):
            socket.pause_reading()  # the tokens gather in the kernel, and don't even wake the event loop
            try:
                await asyncio.sleep(REST_SECONDS)
            finally:
                if not socket.is_closing():
                    socket.resume_reading()
