"""When background work on a conversation falls due. Together it costs about one model call per ten turns."""

from datetime import datetime, timedelta

from chatmemory.conf import options
from chatmemory.models import Conversation

SUMMARY_EVERY = 30  # messages that have left the window
FACTS_EVERY = 50  # messages
SITTING_ENDS = timedelta(minutes=3)


def left_window(last_sequence: int) -> int:
    """The sequence of the newest message that no longer fits the window."""
    return max(0, last_sequence - options().max_messages)


def summary_is_behind(through: int, last_sequence: int) -> bool:
    return left_window(last_sequence) // SUMMARY_EVERY > through // SUMMARY_EVERY


def after_append(conversation: Conversation, count: int, now: datetime) -> dict[str, datetime]:
    """The conversation's new due times. Work that is already due is never put off."""
    if not options().long_term:
        return {}
    before = conversation.last_sequence
    after, half_window = before + count, max(1, options().max_messages // 2)

    def due(current: datetime | None, piled_up: bool) -> datetime:
        return now if piled_up or (current and current <= now) else now + SITTING_ENDS

    return {
        # Indexing in batches is cheaper, and until a message is indexed the window holds it.
        "index_at": due(conversation.index_at, after // half_window > before // half_window),
        "digest_at": due(conversation.digest_at, summary_is_behind(left_window(before), after)),
    }
