"""Every way out of the database. Each takes along what was derived: index, facts and summary."""

from collections.abc import Collection, Iterator
from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from chatmemory import recall
from chatmemory.batches import giving_way
from chatmemory.models import Conversation, Fact, StoredMessage, Summary
from chatmemory.models.conversation import new_revision

BATCH = 500  # conversations
BATCH_MESSAGES = 10_000


@transaction.atomic(savepoint=False)
def forget_turns(conversation_id: str, turn_ids: Collection[str], *, keep_facts: bool = False) -> None:
    conversation = Conversation.lock(conversation_id)
    if conversation is None:
        return
    messages = conversation.messages.filter(turn_id__in=turn_ids)
    turn_of = dict(messages.values_list("sequence", "turn_id"))
    if turn_of:
        recall.unindex(conversation_id, list(turn_of))
        messages.delete()
    _detach_facts(conversation, turn_ids, keep=keep_facts)
    # After a cleanup the messages are gone, but a summary that the user corrected may still tell of them.
    expired = set(turn_ids) - set(turn_of.values()) and conversation.summaries.filter(by_user=True).exists()
    if (expired or turn_of) and _roll_back_summary(conversation, 0 if expired else min(turn_of)):
        conversation.digest_at = timezone.now()
    conversation.revision = new_revision()
    conversation.save(update_fields=["revision", "digest_at"])


@transaction.atomic(savepoint=False)
def forget_facts(conversation_id: str, turn_id: str) -> None:
    """For a turn that never entered memory, but may have been handed facts."""
    if conversation := Conversation.lock(conversation_id):
        _detach_facts(conversation, [turn_id], keep=False)


def _detach_facts(conversation: Conversation, turn_ids: Collection[str], *, keep: bool) -> None:
    facts = conversation.facts.filter(turn_id__in=turn_ids)
    if not keep:
        _delete_facts(facts.filter(by_user=False))
    facts.update(quote="", turn_id="")


def _delete_facts(facts: QuerySet[Fact]) -> None:
    """What a fact replaced is in force again, unless that fact was itself replaced."""
    while fact := facts.first():
        fact.replaces.update(replaced_by=fact.replaced_by_id)
        fact.delete()


def _roll_back_summary(conversation: Conversation, sequence: int) -> bool:
    """Drops every summary that may tell of the message. Of a corrected one, the user's own sentences stay."""
    covering = conversation.summaries.filter(through__gte=sequence)
    for summary in covering.filter(by_user=True):
        summary.text = summary.own_words
        summary.save(update_fields=["text"])
    return covering.filter(by_user=False).delete()[0] > 0


@transaction.atomic(savepoint=False)
def clear(conversation_id: str, *, keep_own_writing: bool = False) -> None:
    """Forgets everything, or with `keep_own_writing` all but what the user wrote, corrected or pinned."""
    conversation = Conversation.lock(conversation_id)
    if conversation is None:
        return
    _empty([conversation_id], expired_at=None)
    if keep_own_writing:
        conversation.facts.filter(by_user=False, pinned=False).delete()
    else:
        conversation.facts.all().delete()
        conversation.summaries.all().delete()


@transaction.atomic(savepoint=False)
def expire(conversation_id: str) -> None:
    """What the cleanup does, to one conversation."""
    Conversation.lock_or_create(conversation_id)
    _empty([conversation_id], expired_at=timezone.now())


@transaction.atomic(savepoint=False)
def erase(conversation_ids: Collection[str]) -> None:
    """Leaves no row behind."""
    ids = list(Conversation.objects.select_for_update().filter(pk__in=conversation_ids).values_list("pk", flat=True))
    recall.drop(ids)
    Fact.objects.filter(conversation_id__in=ids).update(replaced_by=None)
    Conversation.objects.filter(pk__in=ids).delete()


def expire_idle(idle_since: datetime, *, dry_run: bool = False) -> tuple[int, int]:
    """Empties the conversations that have been silent since then. Returns how many, and their messages.

    The memory book and corrected summaries stay. Each batch is a short transaction of its own, and looks again
    under the lock, so that a conversation that has just woken is spared.
    """
    idle = Conversation.objects.filter(is_empty=False, last_active_at__lt=idle_since)
    if dry_run:
        return idle.count(), StoredMessage.objects.filter(conversation__in=idle).count()
    conversations = messages = 0
    while candidates := list(idle.values_list("pk", "last_sequence")[:BATCH]):
        for group in _of_bounded_size(candidates):
            with giving_way(), transaction.atomic():
                locked = Conversation.objects.select_for_update().filter(pk__in=group)
                ids = [pk for pk, active_at in locked.values_list("pk", "last_active_at") if active_at < idle_since]
                if len(ids) == 1 and (trimmed := _trim_oldest(ids[0])):
                    messages += trimmed
                    continue
                messages += _empty(ids, expired_at=timezone.now())
            conversations += len(ids)
    return conversations, messages


def _of_bounded_size(candidates: list[tuple[str, int]]) -> Iterator[list[str]]:
    group, size = list[str](), 0
    for pk, length in candidates:
        if group and size + length > BATCH_MESSAGES:
            yield group
            group, size = [], 0
        group.append(pk)
        size += length
    yield group


def _trim_oldest(conversation_id: str) -> int:
    """Takes one slice of a conversation that is too long for one transaction; the next pass meets it again."""
    stored = StoredMessage.objects.filter(conversation_id=conversation_id)
    sequences = list(stored.order_by("sequence").values_list("sequence", flat=True)[: BATCH_MESSAGES + 1])
    if len(sequences) <= BATCH_MESSAGES:
        return 0
    # Marked now, so that a player who returns between two slices is offered the rebuild.
    Conversation.objects.filter(pk=conversation_id).update(revision=new_revision(), expired_at=timezone.now())
    recall.unindex(conversation_id, sequences)
    return stored.filter(sequence__lte=sequences[-1]).delete()[0]


def _empty(conversation_ids: list[str], *, expired_at: datetime | None) -> int:
    Conversation.objects.filter(pk__in=conversation_ids).update(
        revision=new_revision(), is_empty=True, expired_at=expired_at, index_at=None, digest_at=None
    )
    recall.drop(conversation_ids)
    Summary.objects.filter(conversation_id__in=conversation_ids, by_user=False).delete()
    return StoredMessage.objects.filter(conversation_id__in=conversation_ids).delete()[0]
