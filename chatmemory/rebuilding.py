"""Frames a rebuild, in which the caller adds a conversation's messages again from a record of its own."""

from django.db import transaction

from chatmemory import forgetting, schedule
from chatmemory.digest import LEASE
from chatmemory.models import Conversation


@transaction.atomic
def begin(conversation_id: str) -> None:
    """Until `finish`, the conversation counts as expired, so a rebuild that is cut off is offered again."""
    forgetting.expire(conversation_id)
    conversation = Conversation.objects.get(pk=conversation_id)
    assert conversation.expired_at
    conversation.digest_held_until = conversation.expired_at + LEASE
    conversation.save(update_fields=["digest_held_until"])


@transaction.atomic
def finish(conversation_id: str) -> None:
    conversation = Conversation.lock(conversation_id)
    if conversation is None:
        return
    # What survived already tells of these messages. Reading them again would undo the user's corrections.
    conversation.summaries.update(through=schedule.left_window(conversation.last_sequence))
    if conversation.facts.exclude(turn_id="").exists():
        conversation.facts_through = conversation.last_sequence
    conversation.expired_at, conversation.digest_held_until = None, conversation.last_active_at
    conversation.save()


def is_offered(conversation_id: str) -> bool:
    return Conversation.objects.filter(pk=conversation_id, expired_at__isnull=False).exists()


def decline(conversation_id: str) -> None:
    Conversation.objects.filter(pk=conversation_id).update(expired_at=None)
