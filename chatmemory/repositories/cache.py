import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from django.core.cache import BaseCache, caches
from django.utils import timezone

from chatmemory.messages import Message
from chatmemory.repositories.base import Repository

LOCK_SECONDS = 5
DIRECTORY = "chatmemory:conversations"


class CacheRepository(Repository):
    """Keeps a conversation's newest `keep` messages in a Django cache, for `ttl` seconds after its last one."""

    def __init__(self, alias: str = "default", ttl: float = 3600, keep: int = 200) -> None:
        self.alias, self.ttl, self.keep = alias, ttl, keep

    @property
    def cache(self) -> BaseCache:
        return caches[self.alias]

    def conversations(self, prefix: str = "") -> list[str]:
        return [
            listed for listed in self.cache.get(DIRECTORY, {}) if listed.startswith(prefix) and self._read(listed)[1]
        ]

    def last(self, conversation_id: str, count: int) -> list[Message]:
        return self._read(conversation_id)[1][-count:]

    def turn(self, conversation_id: str, turn_id: str) -> list[Message]:
        return [message for message in self._read(conversation_id)[1] if message.turn_id == turn_id]

    def append(self, conversation_id: str, messages: Sequence[Message]) -> None:
        key, now = _key(conversation_id), timezone.now()
        with self._lock(key):
            last, stored = self._read(conversation_id)
            stored += [
                replace(message, sequence=sequence, said_at=message.said_at or now)
                for sequence, message in enumerate(messages, last + 1)
            ]
            self.cache.set(key, (last + len(messages), stored[-self.keep :]), self.ttl)
        if not last:
            self._list(conversation_id)

    def delete_turn(self, conversation_id: str, turn_id: str) -> None:
        key = _key(conversation_id)
        with self._lock(key):
            last, stored = self._read(conversation_id)
            if stored:
                self.cache.set(key, (last, [message for message in stored if message.turn_id != turn_id]), self.ttl)

    def delete(self, conversation_id: str) -> None:
        with self._lock(_key(conversation_id)):
            self.cache.delete(_key(conversation_id))
        with self._directory() as directory:
            directory.pop(conversation_id, None)

    def _read(self, conversation_id: str) -> tuple[int, list[Message]]:
        stored: tuple[int, list[Message]] = self.cache.get(_key(conversation_id), (0, []))
        return stored

    def _list(self, conversation_id: str) -> None:
        with self._directory() as directory:
            directory[conversation_id] = time.time() + self.ttl

    @contextmanager
    def _directory(self) -> Iterator[dict[str, float]]:
        """A cache can't list its keys, so one entry maps each conversation to when it may have expired."""
        with self._lock(DIRECTORY):
            now = time.time()
            directory = {
                listed: check_at if check_at > now else now + self.ttl
                for listed, check_at in self.cache.get(DIRECTORY, {}).items()
                if check_at > now or self.cache.has_key(_key(listed))
            }
            yield directory
            self.cache.set(DIRECTORY, directory, None)

    @contextmanager
    def _lock(self, key: str) -> Iterator[None]:
        while not self.cache.add(f"{key}:lock", True, LOCK_SECONDS):
            time.sleep(0.002)
        try:
            yield
        finally:
            self.cache.delete(f"{key}:lock")


def _key(conversation_id: str) -> str:
    return f"chatmemory:messages:{conversation_id}"
