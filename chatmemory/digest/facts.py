from django.db import transaction
from django.utils import timezone
from pydantic import BaseModel, Field

from chatmemory import book, schedule
from chatmemory.blocklist import redact
from chatmemory.digest.asking import ask, lock_unchanged, next_stretch, transcript
from chatmemory.masking import mask
from chatmemory.messages import Role
from chatmemory.models import Conversation, Fact, StoredMessage
from chatmemory.notes import note
from chatmemory.providers import get_provider
from chatmemory.threads import in_thread

MAX_TEXT_CHARS = 200
MIN_QUOTE_CHARS = 4
MAX_NEW_FACTS = 12

TASK = (
    "You keep a book of lasting facts about a user: name, birthday, people and pets, work, health, likes and dislikes, "
    "plans. List the new facts that the user's messages state outright, oldest first; skip moods, questions, jokes and "
    "what the book already has. For each: `quote` is the user's own words, copied exactly from one message; `text` is "
    "the fact as one short sentence in the user's language, with dates instead of words like 'yesterday'; `replaces` "
    "lists the numbers of the known facts that it contradicts or updates. If two messages disagree, give only the "
    "later one. An empty list is a good answer."
)


class NewFact(BaseModel):
    quote: str = Field(json_schema_extra={"maxLength": MAX_TEXT_CHARS})
    text: str = Field(json_schema_extra={"maxLength": MAX_TEXT_CHARS})
    replaces: list[int] = Field(default=[], json_schema_extra={"maxItems": 4})


class NewFacts(BaseModel):
    facts: list[NewFact] = Field(json_schema_extra={"maxItems": MAX_NEW_FACTS})


async def extract_facts(conversation: Conversation) -> bool:
    """Reads the user's next stretch of messages for facts. Returns whether more is left."""
    after, end = conversation.facts_through, conversation.last_sequence
    sitting_ended = conversation.last_active_at + schedule.SITTING_ENDS <= timezone.now()
    if end - after < (1 if sitting_ended else schedule.FACTS_EVERY):
        return False
    said = conversation.messages.filter(role=Role.USER)
    stretch = await in_thread(next_stretch, said, after=after, through=end)
    known, answer = await in_thread(_known, conversation), None
    if stretch:
        listed = "\n".join(f"{number}. {fact.text}" for number, fact in known.items())
        notes = [note("known facts", listed), note("the user's messages", await in_thread(transcript, stretch))]
        answer = await ask(conversation, TASK, notes, NewFacts)
    return await in_thread(_save, conversation, stretch, known, answer.facts if answer else [])


def _known(conversation: Conversation) -> dict[int, Fact]:
    known, room = {}, min(12_000, get_provider().context_tokens // 6)
    for number, fact in enumerate(book.facts(conversation.pk), 1):
        if (room := room - len(fact.text) - 6) < 0:
            break
        known[number] = fact
    return known


@transaction.atomic
def _save(claimed: Conversation, stretch: list[StoredMessage], known: dict[int, Fact], found: list[NewFact]) -> bool:
    conversation = lock_unchanged(claimed)
    if conversation is None:
        return True
    texts = set(book.facts(conversation.pk).values_list("text", flat=True))
    for new in found[:MAX_NEW_FACTS]:
        fact = _grounded(new, stretch)
        if fact is None or fact.text in texts or len(texts) >= book.MAX_FACTS:
            continue
        fact.save()
        texts.add(fact.text)
        # What the user pinned stays, and an imported old message can't overrule a newer fact.
        outdated = [known[number].pk for number in new.replaces if number in known and not get_provider().demo]
        conversation.facts.filter(pk__in=outdated, pinned=False, said_at__lte=fact.said_at).update(replaced_by=fact)
    read = stretch[-1].sequence if stretch else claimed.last_sequence
    unread = conversation.messages.filter(role=Role.USER, sequence__gt=read, sequence__lte=claimed.last_sequence)
    more = unread.exists()
    conversation.facts_through = read if more else claimed.last_sequence
    conversation.save(update_fields=["facts_through"])
    return more


def _grounded(new: NewFact, stretch: list[StoredMessage]) -> Fact | None:
    """Memory must not invent: a fact whose quote is in none of the user's messages is dropped."""
    quote = " ".join(new.quote.split())
    source = next((message for message in reversed(stretch) if quote in " ".join(message.content.split())), None)
    # The demo model garbles what it rewrites, so its facts are the user's words alone.
    text = quote if get_provider().demo else " ".join(new.text.split())
    if source is None or len(quote) < MIN_QUOTE_CHARS or not text:
        return None
    return Fact(
        conversation_id=source.conversation_id,
        text=redact(mask(text))[:MAX_TEXT_CHARS],
        quote=quote,
        turn_id=source.turn_id,
        said_at=source.said_at,
    )
