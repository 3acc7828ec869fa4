from collections.abc import Sequence
from dataclasses import asdict
from itertools import islice
from typing import Any

from django.db import transaction
from django.utils import timezone

from chatmemory import forgetting, recall, rows, schedule
from chatmemory.messages import Message, Role, ToolCall
from chatmemory.models import Conversation, StoredMessage
from chatmemory.repositories.base import Repository

BATCH = 500


class DatabaseRepository(Repository):
    """The permanent store. Deleting takes along whatever was derived from the messages."""

    def conversations(self, prefix: str = "") -> list[str]:
        stored = StoredMessage.objects.filter(conversation__id__startswith=prefix)
        return list(stored.values_list("conversation_id", flat=True).distinct())

    def last(self, conversation_id: str, count: int) -> list[Message]:
        return _read(conversation_id=conversation_id, order="-sequence", limit=count)[::-1]

    def turn(self, conversation_id: str, turn_id: str) -> list[Message]:
        return sorted(_read(conversation_id=conversation_id, turn_id=turn_id), key=lambda message: message.sequence)

    @transaction.atomic(savepoint=False)
    def append(self, conversation_id: str, messages: Sequence[Message]) -> None:
        conversation, now = Conversation.lock_or_create(conversation_id), timezone.now()
        new = (
            StoredMessage(
                conversation_id=conversation_id,
                sequence=sequence,
                turn_id=message.turn_id,
                role=message.role,
                content=message.content,
                tool_calls=[asdict(call) for call in message.tool_calls] or None,
                tool_call_id=message.tool_call_id,
                said_at=message.said_at or now,
            )
            for sequence, message in enumerate(messages, conversation.last_sequence + 1)
        )
        changes = {
            "last_sequence": conversation.last_sequence + len(messages),
            "last_active_at": now,
            "is_empty": False,
        }
        rows.update(Conversation, changes | schedule.after_append(conversation, len(messages), now), pk=conversation_id)
        while batch := list(islice(new, BATCH)):
            rows.insert_all(batch)
            for message in batch[-2:]:  # of a turn; older messages were never live
                recall.keep_live_vector(message)

    def delete_turn(self, conversation_id: str, turn_id: str) -> None:
        forgetting.forget_turns(conversation_id, [turn_id])

    def delete(self, conversation_id: str) -> None:
        forgetting.clear(conversation_id)


def _read(**query: Any) -> list[Message]:
    columns = "role", "content", "tool_calls", "tool_call_id", "turn_id", "said_at", "sequence"
    return [
        Message(Role(role), content, tuple(ToolCall(**call) for call in calls) if calls else (), *rest)
        for role, content, calls, *rest in rows.values(StoredMessage, *columns, **query)
    ]
