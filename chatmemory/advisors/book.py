from django.db.models import Exists, OuterRef, Q

from chatmemory import book, rows
from chatmemory.advisors.base import Loader
from chatmemory.chat import ChatRequest
from chatmemory.conf import options
from chatmemory.models import Fact, StoredMessage, Summary
from chatmemory.notes import note

UNPINNED_CHARS = 700


class BookAdvisor(Loader):
    """Adds the summary, every pinned fact, and the other facts that are closest to the message."""

    order = 450

    def load(self, request: ChatRequest) -> ChatRequest:
        if request.ephemeral:
            return request
        request.context.used_summary = False  # by a load that went unused
        request = _with_facts(request)
        return _with_summary(request) if options().long_term else request


def _with_facts(request: ChatRequest) -> ChatRequest:
    facts = [
        fact
        for fact in rows.select(Fact, conversation_id=request.conversation_id, replaced_by=None, order="-pk")
        if options().long_term or fact.by_user or fact.pinned
        if fact.by_user or not request.replaces_turn or fact.turn_id != request.replaces_turn
    ]
    lines = {fact.pk: fact.text for fact in facts if fact.pinned}
    asked, left = _pairs(request.text), UNPINNED_CHARS
    for fact in sorted((fact for fact in facts if not fact.pinned), key=lambda fact: -len(asked & _pairs(fact.text))):
        if len(fact.text) < left:
            lines[fact.pk] = f"({fact.said_at.astimezone(request.time_zone).date()}) {fact.text}"
            left -= len(lines[fact.pk]) + 1
    request.context.fact_ids = list(lines)
    return request.with_note(note("facts about the user", "\n".join(lines.values()))) if lines else request


def _with_summary(request: ChatRequest) -> ChatRequest:
    summary = rows.first(Summary, conversation_id=request.conversation_id, order="-pk")
    if summary and request.replaces_turn:  # after many undos, a summary can reach the last turn
        replaced = StoredMessage.objects.filter(conversation_id=request.conversation_id, turn_id=request.replaces_turn)
        unaffected = Q(by_user=True) | ~Exists(replaced.filter(sequence__lte=OuterRef("through")))
        summary = book.summaries(request.conversation_id).filter(unaffected).first()
    if not summary or not summary.text or len(block := note("summary of earlier talks", summary.text)) > request.room:
        return request
    request.context.used_summary = True
    return request.with_note(block)


def _pairs(text: str) -> set[str]:
    """Pairs of letters match across Korean particles and English endings alike."""
    return {word[at : at + 2] for word in text.lower().split() for at in range(len(word) - 1)}
