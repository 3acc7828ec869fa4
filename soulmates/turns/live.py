"""A running turn, as any number of responses read it."""

import asyncio
import time
from collections.abc import AsyncIterator
from typing import Any

from soulmates.turns.job import Payload

FLUSH_SECONDS = 0.08  # the first piece goes out at once; a write for every token would cost more than the turn
KEEP_ALIVE_SECONDS = 15

Events = list[tuple[str, dict[str, Any]]]


class LiveTurn:
    def __init__(self) -> None:
        self.text = ""
        self.ending: tuple[str, dict[str, Any]] | None = None
        self._resets = 0
        self._ended = asyncio.Event()
        self._changed = asyncio.Event()

    def add(self, text: str) -> None:
        self.text += text
        self._changed.set()

    def reset(self) -> None:
        self.text, self._resets = "", self._resets + 1
        self._changed.set()

    def finish(self, payload: Payload) -> None:
        stored = payload.get("reply", payload)["aiMessage"]
        if stored != self.text:  # it ran elsewhere, or the log has masked it
            self.reset()
            self.add(stored)
        self.end("done", payload)

    def end(self, name: str, data: dict[str, Any]) -> None:
        self.ending = (name, data)
        self._ended.set()
        self._changed.set()

    async def result(self) -> tuple[str, dict[str, Any]]:
        await self._ended.wait()
        assert self.ending
        return self.ending

    async def events(self) -> AsyncIterator[Events]:
        """Starts with all the text so far. An empty batch means that the first word is slow to come."""
        sent, resets, flushed_at = 0, self._resets, 0.0
        while True:
            batch: Events = []
            if resets != self._resets and sent:
                batch, sent = [("reset", {})], 0
            if len(self.text) > sent:
                batch.append(("delta", {"text": self.text[sent:]}))
            sent, resets = len(self.text), self._resets
            if self.ending:
                yield [*batch, self.ending]
                return
            self._changed.clear()
            if batch:
                flushed_at = time.monotonic()
                yield batch
            if sent:
                await self._changed.wait()
                if (early := flushed_at + FLUSH_SECONDS - time.monotonic()) > 0:
                    await _wait(self._ended, early)
            elif not await _wait(self._changed, KEEP_ALIVE_SECONDS):
                yield []


async def _wait(event: asyncio.Event, seconds: float) -> bool:
    try:
        async with asyncio.timeout(seconds):
            return await event.wait()
    except TimeoutError:
        return False
