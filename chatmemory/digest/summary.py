from django.db import transaction
from pydantic import BaseModel, Field

from chatmemory import book, schedule
from chatmemory.blocklist import redact
from chatmemory.digest.asking import ask, lock_unchanged, next_stretch, transcript
from chatmemory.masking import mask
from chatmemory.messages import Role
from chatmemory.models import Conversation
from chatmemory.notes import note
from chatmemory.providers import get_provider
from chatmemory.threads import in_thread

TASK = (
    "You keep the running summary of a long conversation between a user and an assistant. Rewrite the summary so far "
    "to take in the new messages. Keep names, dates, plans, promises and feelings that will matter later; drop small "
    "talk; add nothing that was not said. Turn words like 'yesterday' into dates. Write in the language that the user "
    "writes in, in at most 700 characters."
)


class NewSummary(BaseModel):
    summary: str = Field(json_schema_extra={"maxLength": book.MAX_SUMMARY_CHARS})


async def roll_summary(conversation: Conversation) -> bool:
    """Folds the next stretch that has left the window into the summary. Returns whether more is left."""
    current = await in_thread(book.summaries(conversation.pk).first)
    text, after = (current.text, current.through) if current else ("", 0)
    if get_provider().demo or not schedule.summary_is_behind(after, conversation.last_sequence):
        return False
    end = schedule.left_window(conversation.last_sequence)
    said = conversation.messages.filter(role__in=[Role.USER, Role.ASSISTANT])
    stretch = await in_thread(next_stretch, said, after=after, through=end)
    if not stretch:
        return False
    notes = [note("summary so far", text), note("new messages", await in_thread(transcript, stretch))]
    if answer := await ask(conversation, TASK, notes, NewSummary):
        text = redact(mask(answer.summary.strip()))[: book.MAX_SUMMARY_CHARS]
    await in_thread(_save, conversation, text, stretch[-1].sequence)
    return stretch[-1].sequence < end


@transaction.atomic
def _save(claimed: Conversation, text: str, through: int) -> None:
    if conversation := lock_unchanged(claimed):
        conversation.summaries.create(text=text, through=through)
