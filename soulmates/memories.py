"""Keeps ChatMemory and the log in step: what memory forgets, the log marks, so that no rebuild brings it back."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import tzinfo
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from chatlog import leases, reading
from chatlog.models import ChatLog, Conversation, Turn
from chatmemory import book, forgetting, rebuilding
from chatmemory.memory import lasting_memory
from chatmemory.messages import Message, Role
from chatmemory.models import Fact
from soulmates.errors import FactNotFound, TurnNotFound, lease_errors

BATCH = 1000
ROLES = {ChatLog.Speaker.USER.value: Role.USER, ChatLog.Speaker.AI.value: Role.ASSISTANT}


@dataclass(frozen=True)
class Given:
    """The memories that a reply was given, as far as they still exist."""

    messages: list[ChatLog]
    facts: list[Fact]
    summary: bool


def remember(memory_id: str, rows: Iterable[ChatLog]) -> None:
    messages = (Message(ROLES[r.speaker], r.message, turn_id=str(r.turn_id), said_at=r.created_at) for r in rows)
    lasting_memory().add(memory_id, messages)


def time_zone_of(memory_id: str) -> tzinfo:
    """The player's, by which summaries and facts turn "yesterday" into a date."""
    try:
        return Conversation.objects.select_related("player").get(pk=memory_id).player.zone
    except (Conversation.DoesNotExist, ValidationError):  # erased meanwhile, or not one of the game's
        return timezone.get_default_timezone()


@transaction.atomic
@lease_errors()
def forget_everything(conversation_id: UUID) -> None:
    """Marks a running turn too, which then stays out of memory."""
    leases.lock(conversation_id)
    Turn.objects.filter(conversation_id=conversation_id, forgotten=False).update(forgotten=True)
    forgetting.clear(str(conversation_id))


@transaction.atomic
@lease_errors()
def reset(conversation_id: UUID) -> None:
    """For staff. Unlike the player's forgetting, a rebuild undoes it, and it spares what the player wrote."""
    lease = leases.Lease.take(conversation_id, leases.BATCH_LEASE)
    forgetting.clear(str(conversation_id), keep_own_writing=True)
    lease.release()


@transaction.atomic
@lease_errors()
def forget_turn(conversation_id: UUID, turn_id: int) -> None:
    leases.lock(conversation_id)
    if not reading.shown_turns(conversation_id).filter(pk=turn_id).exists():
        raise TurnNotFound
    forgetting.forget_turns(str(conversation_id), [str(turn_id)])
    _mark_forgotten(conversation_id, [turn_id])


@transaction.atomic
@lease_errors()
def delete_fact(conversation_id: UUID, fact_id: int) -> None:
    leases.lock(conversation_id)
    fact = book.facts(str(conversation_id)).filter(pk=fact_id).first()
    if fact is None:
        raise FactNotFound
    turn_ids = set(map(int, book.delete_fact(str(conversation_id), fact_id)))
    if quote := book.telling_quote(fact):  # after a cleanup, only the log has the other turns that said it
        repeats = reading.memorable_logs(conversation_id).filter(message__icontains=quote)
        turn_ids.update(repeats.values_list("turn_id", flat=True))
    _mark_forgotten(conversation_id, turn_ids)


def _mark_forgotten(conversation_id: UUID, turn_ids: Collection[int]) -> None:
    """Also marks a running turn that repeats one of them, as a regenerated one does."""
    if running := reading.running(conversation_id):
        said = ChatLog.objects.filter(turn_id__in=turn_ids, speaker=ChatLog.Speaker.USER)
        if said.filter(message=reading.texts(running).get(ChatLog.Speaker.USER, "")).exists():
            turn_ids = [*turn_ids, running.pk]
    Turn.objects.filter(conversation_id=conversation_id, pk__in=turn_ids).update(forgotten=True)


@lease_errors()
def rebuild(conversation_id: UUID) -> int:
    """Fills memory from the log again. Returns the number of messages."""
    memory_id, after, count = str(conversation_id), 0, 0
    with leases.holding(conversation_id) as lease:
        with lease.batch():
            rebuilding.begin(memory_id)
        while True:
            with lease.batch():  # reads under the lock, so that a turn forgotten meanwhile is left out
                rows = list(reading.memorable_logs(conversation_id).filter(pk__gt=after)[:BATCH])
                if not rows:
                    rebuilding.finish(memory_id)
                    return count
                remember(memory_id, rows)
            after, count = rows[-1].pk, count + len(rows)


def rebuild_is_offered(conversation_id: UUID) -> bool:
    return rebuilding.is_offered(str(conversation_id)) and reading.memorable_logs(conversation_id).exists()


def given(turn: Turn) -> Given:
    wanted = {(int(turn_id), role) for turn_id, role in turn.recalled.get("messages", [])}
    rows = reading.memorable_logs(turn.conversation_id).filter(turn_id__in={turn_id for turn_id, _ in wanted})
    facts = Fact.objects.filter(conversation_id=str(turn.conversation_id), pk__in=turn.recalled.get("facts", []))
    messages = [row for row in rows if (row.turn_id, ROLES[row.speaker]) in wanted]
    return Given(messages, list(facts), turn.recalled.get("summary", False))
