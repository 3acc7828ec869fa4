"""Model work in the background: the rolling summary and the extraction of facts."""

import logging
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from chatmemory import schedule
from chatmemory.digest.facts import extract_facts
from chatmemory.digest.summary import roll_summary
from chatmemory.errors import Busy, ModelError
from chatmemory.models import Conversation
from chatmemory.threads import in_thread

LEASE = timedelta(minutes=5)
FIRST_PAUSE = timedelta(seconds=15)
BUSY_PAUSE = timedelta(minutes=1)
LONGEST_PAUSE = timedelta(hours=6)

logger = logging.getLogger(__name__)


def claim_due(limit: int) -> list[Conversation]:
    now = timezone.now()
    due = Conversation.objects.filter(digest_at__lte=now, digest_held_until__lte=now)
    return [
        row for row in due.order_by("digest_at")[:limit] if due.filter(pk=row.pk).update(digest_held_until=now + LEASE)
    ]


async def digest(conversation: Conversation) -> None:
    """Does one step of each job on a claimed conversation. One that fails doesn't hold up the other."""
    unfinished, errors = False, []
    for job in (roll_summary, extract_facts):
        try:
            unfinished |= await job(conversation)
        except ModelError as error:
            level = logging.DEBUG if isinstance(error, Busy) else logging.WARNING
            logger.log(level, "%s will be tried again: %s: %s", job.__name__, type(error).__name__, error)
            errors.append(error)
    await in_thread(_release, conversation, unfinished, errors)


@transaction.atomic
def _release(claimed: Conversation, unfinished: bool, errors: list[ModelError]) -> None:
    conversation, now = Conversation.lock(claimed.pk), timezone.now()
    if conversation is None:
        return
    conversation.digest_held_until = now
    if errors:
        pause = min(FIRST_PAUSE * 2**conversation.digest_failures, LONGEST_PAUSE)
        if all(isinstance(error, Busy) for error in errors):  # giving way to players is no failure
            pause = BUSY_PAUSE
        else:
            conversation.digest_failures = min(conversation.digest_failures + 1, 12)
        conversation.digest_held_until += pause
    else:
        conversation.digest_failures = 0
        changed = conversation.revision != claimed.revision
        overtaken = schedule.summary_is_behind(schedule.left_window(claimed.last_sequence), conversation.last_sequence)
        if not (unfinished or changed or overtaken):
            facts_wait = conversation.facts_through < conversation.last_sequence
            conversation.digest_at = conversation.last_active_at + schedule.SITTING_ENDS if facts_wait else None
    conversation.save(update_fields=["digest_at", "digest_held_until", "digest_failures"])
