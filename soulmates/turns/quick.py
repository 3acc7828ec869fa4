"""Quick chat on the record: a conversation with no soulmate."""

from typing import TYPE_CHECKING, Any
from uuid import UUID

from django.db.models import QuerySet

from chatlog import leases
from chatlog.models import ChatLog, Conversation, Turn
from chatmemory.chat import ChatRequest
from chatmemory.notes import note
from soulmates import persona
from soulmates.care import notices
from soulmates.errors import ConversationNotFound
from soulmates.turns.job import Job, Payload
from soulmates.turns.logged import LoggedJob

if TYPE_CHECKING:
    from aifriends.players.models import Player


def conversations(player: "Player") -> QuerySet[Conversation]:
    return Conversation.objects.filter(player=player, is_quick=True, is_erased=False)


def quick_request(job: Job, mood: str, **fields: Any) -> ChatRequest:
    notes = [persona.situation(job.player, 0, None), *([note("the user's mood", mood)] if mood else [])]
    return job.build_request(persona.quick_chat_partner(job.player), None, notes, **fields)


def quick_payload(conversation_id: UUID, turn: Turn, reply: str) -> Payload:
    shown = notices.describe(turn.notices)
    fields = {"choices": turn.choices, "affectionDelta": turn.affection_delta, "emotion": turn.emotion}
    return {
        "conversationId": str(conversation_id),
        "turnId": turn.pk,
        "reply": {"aiMessage": reply, **fields, "notices": shown},
        "outcome": turn.outcome,
        "notices": shown,
    }


class QuickJob(LoggedJob):
    missing = ConversationNotFound

    def __init__(self, player: "Player", text: str, key: str, *, conversation_id: UUID | None, mood: str) -> None:
        super().__init__(player, text, key)
        self.conversation_id, self.mood = conversation_id, mood

    def begin(self) -> None:
        conversation_id = self.conversation_id or Conversation.objects.create(player=self.player, is_quick=True).pk
        self.lease = leases.Lease.take(conversation_id, self.lease_time)
        self.open_turn()

    def prepare(self) -> None:
        ids = {"conversation_id": str(self.turn.conversation_id), "turn_id": str(self.turn.pk)}
        self.request = quick_request(self, self.mood, **ids)

    def payload(self, turn: Turn, texts: dict[str, str]) -> Payload:
        return quick_payload(turn.conversation_id, turn, texts[ChatLog.Speaker.AI])
