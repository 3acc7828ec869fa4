"""Quick chat off the record: its claim, its results and its memory are in the cache, and nowhere else."""

import hashlib
import uuid
from dataclasses import dataclass, field
from typing import TYPE_CHECKING
from uuid import UUID

from django.contrib.auth import get_user_model
from django.core.cache import cache

from chatlog.models import Turn
from chatmemory.chat import Reply
from chatmemory.memory import ephemeral_memory
from chatmemory.messages import Message, Role
from soulmates.care import notices
from soulmates.errors import ConversationNotFound, TurnInProgress
from soulmates.turns.job import Earlier, Job, Payload
from soulmates.turns.quick import quick_payload, quick_request

if TYPE_CHECKING:
    from aifriends.players.models import Player

LIFETIME = 3600
RESULTS_KEPT = 20


@dataclass
class _Session:
    epoch: UUID = field(default_factory=uuid.uuid4)  # changes when it is emptied
    results: dict[str, Payload] = field(default_factory=dict)  # by idempotency key


def _prefix(player_id: UUID) -> str:
    """Binds a conversation to its owner, without putting the player's id into the cache."""
    return hashlib.sha256(player_id.bytes).hexdigest()[:24] + ":"


def memory_id(player_id: UUID, conversation_id: UUID) -> str:
    return _prefix(player_id) + str(conversation_id)


def _session_key(memory_id: str) -> str:
    return f"offrecord:{memory_id}"


def exists(player_id: UUID, conversation_id: UUID) -> bool:
    return cache.has_key(_session_key(memory_id(player_id, conversation_id)))


def empty(player_id: UUID, conversation_id: UUID) -> None:
    cache.set(_session_key(memory_id(player_id, conversation_id)), _Session(), LIFETIME)
    ephemeral_memory().clear(memory_id(player_id, conversation_id))


def memory_ids(player_id: UUID) -> list[str]:
    return ephemeral_memory().repository.conversations(_prefix(player_id))


def erase(player_id: UUID) -> None:
    for found in memory_ids(player_id):
        cache.delete(_session_key(found))
        ephemeral_memory().clear(found)


class OffRecordJob(Job):
    def __init__(self, player: "Player", text: str, key: str, *, conversation_id: UUID | None, mood: str) -> None:
        super().__init__(player, text, key)
        self.conversation_id, self.mood = conversation_id or uuid.uuid4(), mood
        self.memory_id = memory_id(player.pk, self.conversation_id)
        self.live_id = self.key or uuid.uuid4().hex
        self.claim_key, self.repeat_key = f"offrecord:claim:{self.memory_id}", f"offrecord:key:{self.live_id}"

    def claim(self) -> Earlier | None:
        seconds = self.lease_time.total_seconds()
        self.request = quick_request(self, self.mood, conversation_id=self.memory_id, ephemeral=True)
        if self.key and (earlier := self._earlier(seconds)):
            return earlier
        if not cache.add(self.claim_key, True, seconds):
            cache.delete(self.repeat_key)
            raise TurnInProgress
        self.epoch = cache.get(_session_key(self.memory_id), _Session()).epoch
        self.look_ahead()
        return None

    def _earlier(self, seconds: float) -> Earlier | None:
        """The key's entry is True while its turn runs, and then names the conversation that holds the result."""
        while not cache.add(self.repeat_key, True, seconds):
            if (state := cache.get(self.repeat_key, True)) is True:
                return Earlier(self.live_id, None)
            if payload := cache.get(_session_key(state), _Session()).results.get(self.live_id):
                return Earlier(self.live_id, payload)
            cache.delete(self.repeat_key)  # emptied since
        return None

    def commit(self, reply: Reply) -> Payload:
        turn = Turn()  # never saved
        self.describe(turn, reply)
        payload = quick_payload(self.conversation_id, turn, reply.text)
        session = cache.get(_session_key(self.memory_id), _Session(self.epoch))
        if session.epoch == self.epoch:
            # Even a turn that is not remembered lists the conversation, which is how erasure finds its results.
            ephemeral_memory().add(self.memory_id, self.context.staged or [Message(Role.SYSTEM, "")])
            session.results = dict([*session.results.items(), (self.live_id, payload)][-RESULTS_KEPT:])
            cache.set(_session_key(self.memory_id), session, LIFETIME)
        cache.delete(self.claim_key)
        if self.key:
            cache.set(self.repeat_key, self.memory_id, LIFETIME)
        # Looked at after writing, so that either this turn or the erasure sees the other.
        if not get_user_model().objects.filter(pk=self.player.pk, is_active=True).exists():
            erase(self.player.pk)
            raise ConversationNotFound
        notices.mark_shown(self.player, turn.notices)
        return payload

    def fail(self, reason: str) -> None:
        cache.delete_many([self.claim_key, self.repeat_key])
