"""The memory book and the summary, as the user reads and edits them."""

import re

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from chatmemory import forgetting, schedule
from chatmemory.masking import mask
from chatmemory.models import Conversation, Fact, Summary
from chatmemory.models.conversation import new_revision

MAX_FACT_CHARS = 1000
MAX_PINNED_CHARS = 1000
MAX_FACTS = 1000
MAX_SUMMARY_CHARS = 1000
TELLING_QUOTE_CHARS = 8  # a shorter quote turns up in unrelated messages by chance


class BookFull(ValueError):
    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


def facts(conversation_id: str) -> QuerySet[Fact]:
    """The facts in force, pinned ones first, then the newest."""
    return Fact.objects.filter(conversation_id=conversation_id, replaced_by=None).order_by("-pinned", "-pk")


def summaries(conversation_id: str) -> QuerySet[Summary]:
    """The current summary first, then its checkpoints."""
    return Summary.objects.filter(conversation_id=conversation_id).order_by("-pk")


def summary(conversation_id: str) -> str:
    return summaries(conversation_id).values_list("text", flat=True).first() or ""


@transaction.atomic
def add_fact(conversation_id: str, text: str, *, pinned: bool = False) -> Fact:
    conversation = Conversation.lock_or_create(conversation_id)
    if facts(conversation_id).count() >= MAX_FACTS:
        raise BookFull("text", _("The memory book holds at most %(limit)d facts.") % {"limit": MAX_FACTS})
    return _save(Fact(conversation=conversation, text=mask(text), pinned=pinned, by_user=True))


@transaction.atomic
def change_fact(conversation_id: str, fact_id: int, *, text: str | None = None, pinned: bool | None = None) -> Fact:
    _interrupt_digest(conversation_id)
    fact = facts(conversation_id).get(pk=fact_id)
    if text is not None and mask(text) != fact.text:
        fact.text, fact.by_user = mask(text), True
    if pinned is not None:
        fact.pinned = pinned
    return _save(fact)


def _save(fact: Fact) -> Fact:
    if fact.pinned:
        others = facts(fact.conversation_id).filter(pinned=True).exclude(pk=fact.pk).values_list("text", flat=True)
        if len(fact.text) + sum(map(len, others)) > MAX_PINNED_CHARS:
            message = _("Pinned facts hold at most %(limit)d characters in all.") % {"limit": MAX_PINNED_CHARS}
            raise BookFull("pinned", message)
    fact.save()
    return fact


@transaction.atomic(savepoint=False)
def hand_over_facts(conversation_id: str, old_turn_id: str, new_turn_id: str) -> None:
    """Gives the facts that the user pinned or corrected a new source: a turn that repeats their message."""
    if conversation := Conversation.lock(conversation_id):
        conversation.facts.filter(Q(pinned=True) | Q(by_user=True), turn_id=old_turn_id).update(turn_id=new_turn_id)


def telling_quote(fact: Fact) -> str:
    """The words by which other messages that state the fact can be found, if there are any."""
    return fact.quote if len(fact.quote) >= TELLING_QUOTE_CHARS else ""


@transaction.atomic
def delete_fact(conversation_id: str, fact_id: int) -> set[str]:
    """Also forgets the turns that said it, or recall and the summary would bring it back. Returns their ids."""
    conversation = _interrupt_digest(conversation_id)
    fact = facts(conversation_id).get(pk=fact_id)
    turn_ids = {fact.turn_id} - {""}
    if quote := telling_quote(fact):
        turn_ids.update(conversation.messages.filter(content__icontains=quote).values_list("turn_id", flat=True))
    doomed = older = [fact.pk]
    while older := list(Fact.objects.filter(replaced_by__in=older).values_list("pk", flat=True)):
        doomed = doomed + older
    Fact.objects.filter(pk__in=doomed).delete()
    if turn_ids:
        forgetting.forget_turns(conversation_id, turn_ids, keep_facts=True)
    return turn_ids


@transaction.atomic
def correct_summary(conversation_id: str, text: str) -> None:
    """Later summaries build on the correction. Older ones go, since they hold what was corrected."""
    conversation, text = _interrupt_digest(conversation_id), mask(text)
    rows = list(summaries(conversation_id))
    if rows and rows[0].text == text:
        return
    by_model = set(_sentences(rows[0].text)) - {s for row in rows for s in _sentences(row.own_words)} if rows else set()
    conversation.summaries.all().delete()
    conversation.summaries.create(
        text=text,
        through=rows[0].through if rows else schedule.left_window(conversation.last_sequence),
        by_user=True,
        own_words=" ".join(sentence for sentence in _sentences(text) if sentence not in by_model),
    )


def _sentences(text: str) -> list[str]:
    return [sentence for part in re.split(r"(?<=[.!?])\s+|\n", text) if (sentence := part.strip())]


def _interrupt_digest(conversation_id: str) -> Conversation:
    """Locks the conversation, and makes a worker that read it before this edit drop its result."""
    conversation = Conversation.lock_or_create(conversation_id)
    conversation.revision = new_revision()
    conversation.save(update_fields=["revision"])
    return conversation
