from django.db.models import Exists, OuterRef, Q

from chatmemory import book
from chatmemory.advisors.base import Advisor
from chatmemory.chat import ChatRequest
from chatmemory.conf import options
from chatmemory.models import StoredMessage
from chatmemory.notes import note
from chatmemory.threads import in_thread

UNPINNED_CHARS = 700


class BookAdvisor(Advisor):
    """Adds the summary, every pinned fact, and the other facts that are closest to the message."""

    order = 450

    async def before(self, request: ChatRequest) -> ChatRequest:
        return request if request.ephemeral else await in_thread(_with_book, request)


def _with_book(request: ChatRequest) -> ChatRequest:
    request = _with_facts(request)
    return _with_summary(request) if options().long_term else request


def _with_facts(request: ChatRequest) -> ChatRequest:
    facts = book.facts(request.conversation_id)
    if not options().long_term:
        facts = facts.filter(Q(by_user=True) | Q(pinned=True))
    if request.replaces_turn:
        facts = facts.exclude(turn_id=request.replaces_turn, by_user=False)
    rows = facts.values_list("pk", "text", "pinned", "said_at", named=True)
    lines = {row.pk: row.text for row in rows if row.pinned}
    asked, left = _pairs(request.text), UNPINNED_CHARS
    for row in sorted((row for row in rows if not row.pinned), key=lambda row: -len(asked & _pairs(row.text))):
        if len(row.text) < left:
            lines[row.pk] = f"({row.said_at.astimezone(request.time_zone):%Y-%m-%d}) {row.text}"
            left -= len(lines[row.pk]) + 1
    request.context.fact_ids = list(lines)
    return request.with_note(note("facts about the user", "\n".join(lines.values()))) if lines else request


def _with_summary(request: ChatRequest) -> ChatRequest:
    summaries = book.summaries(request.conversation_id)
    if request.replaces_turn:
        replaced = StoredMessage.objects.filter(conversation_id=request.conversation_id, turn_id=request.replaces_turn)
        summaries = summaries.filter(Q(by_user=True) | ~Exists(replaced.filter(sequence__lte=OuterRef("through"))))
    text = summaries.values_list("text", flat=True).first()
    if not text or len(block := note("summary of earlier talks", text)) > request.room:
        return request
    request.context.used_summary = True
    return request.with_note(block)


def _pairs(text: str) -> set[str]:
    """Pairs of letters match across Korean particles and English endings alike."""
    return {word[at : at + 2] for word in text.lower().split() for at in range(len(word) - 1)}
