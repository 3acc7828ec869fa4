"""Which of a conversation's messages the model sees."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import groupby

from chatmemory.blocklist import redact
from chatmemory.conf import configured, options
from chatmemory.masking import mask
from chatmemory.messages import Message, Role
from chatmemory.providers import get_provider
from chatmemory.repositories.base import Repository
from chatmemory.repositories.cache import CacheRepository
from chatmemory.repositories.database import DatabaseRepository

SYSTEM_TURN = "system"
LOOK_BEHIND = 4  # enough to see where the oldest turn starts, with a turn that is being replaced left out


@dataclass(frozen=True)
class WindowMemory:
    """The newest whole turns that fit `max_messages`, and the latest system message.

    With `in_blocks`, a full window drops back to half at once, so that a model's prefix cache lasts several turns.
    """

    repository: Repository
    max_messages: int = 20
    in_blocks: bool = False

    def add(self, conversation_id: str, messages: Iterable[Message]) -> None:
        """The one way into memory, so no identifier or blocked word enters it."""
        said, system = [], None
        for message in messages:
            if (content := redact(mask(message.content))) != message.content:
                message = replace(message, content=content)
            if message.role == Role.SYSTEM:
                system = replace(message, turn_id=SYSTEM_TURN)
            else:
                said.append(message)
        if system:
            self.repository.delete_turn(conversation_id, SYSTEM_TURN)
            said.insert(0, system)
        if said:
            self.repository.append(conversation_id, said)

    def get(self, conversation_id: str) -> list[Message]:
        return self.system(conversation_id) + self.window(conversation_id)

    def clear(self, conversation_id: str) -> None:
        self.repository.delete(conversation_id)

    def system(self, conversation_id: str) -> list[Message]:
        return self.repository.turn(conversation_id, SYSTEM_TURN)

    def window(self, conversation_id: str, *, without_turn: str = "") -> list[Message]:
        count = self.max_messages + LOOK_BEHIND
        stored = self.repository.last(conversation_id, count)
        hidden = {SYSTEM_TURN, without_turn or SYSTEM_TURN}
        messages = [message for message in stored if message.turn_id not in hidden]
        turns = _turns(messages)
        if len(stored) == count:
            del turns[:1]  # its start may lie beyond what was read
        window: list[Message] = []
        size = self._size(messages[-1].sequence) if messages else 0
        while turns and len(window) + len(turns[-1]) <= size:
            window[:0] = turns.pop()
        return window

    def _size(self, last_sequence: int) -> int:
        block = self.max_messages // 4 * 2
        if not self.in_blocks or not block or last_sequence <= self.max_messages:
            return self.max_messages
        return last_sequence - math.ceil((last_sequence - self.max_messages) / block) * block


def _turns(messages: list[Message]) -> list[list[Message]]:
    """Groups by turn id. Among messages that have none, each user message starts a turn."""
    turns: list[list[Message]] = []
    for turn_id, group in groupby(messages, key=lambda message: message.turn_id):
        for position, message in enumerate(group):
            if position == 0 or (not turn_id and message.role == Role.USER):
                turns.append([])
            turns[-1].append(message)
    return turns


def _window_over(repository: Repository) -> WindowMemory:
    return WindowMemory(repository, options().max_messages, in_blocks=get_provider().slow_prefill)


@configured
def lasting_memory() -> WindowMemory:
    return _window_over(DatabaseRepository())


@configured
def ephemeral_memory() -> WindowMemory:
    return _window_over(CacheRepository(keep=options().max_messages + LOOK_BEHIND))
