"""From a query to the messages that answer it."""

import numpy as np

from chatmemory.chat import ChatRequest
from chatmemory.conf import options
from chatmemory.embeddings import Vectors, get_embedder
from chatmemory.messages import Message, Role
from chatmemory.models import StoredMessage
from chatmemory.recall import cache, quoting
from chatmemory.recall.query import Query, understand
from chatmemory.recall.ranking import rank
from chatmemory.threads import in_thread

WITH_LABELS = 1.4  # times the budget: the most that quoted messages take with their dates and speakers
MESSAGES, CHARS_FOR_ANOTHER = 40, 150  # at most 60 messages in the default budget
NOTHING_FOUND = "No older message matches."


async def recollect(request: ChatRequest, text: str, room: int, *, deliberate: bool = False) -> list[Message]:
    """The messages from before the window that `text` calls for, oldest first. Quoted, they fit `room`."""
    has_past = (request.context.window_start or 0) > 1 and options().long_term and not request.ephemeral
    if not has_past or room <= 0 or not (query := understand(text, request, deliberate=deliberate)):
        return []
    embedder = get_embedder()
    vector = await embedder.embed_live(query.text) if embedder else None
    return await in_thread(_find, request, query, vector, room)


async def search(request: ChatRequest, query: str) -> str:
    """The result of the `search_memory` tool."""
    messages = await recollect(request, query, int(options().recall_budget_chars * WITH_LABELS), deliberate=True)
    known = {message.sequence for message in request.context.recalled}
    request.context.recalled += [message for message in messages if message.sequence not in known]
    return quoting.quote(messages, request) or NOTHING_FOUND


def _find(request: ChatRequest, query: Query, vector: Vectors | None, room: int) -> list[Message]:
    newest = (request.context.window_start or 0) - 1
    # Reading half the window ahead spares the next turns a query, and leaves the turns that get undone alone.
    ahead = max([newest, *(message.sequence for message in request.history[: len(request.history) // 2])])
    snapshot = cache.current(request.conversation_id, newest, ahead)
    if not snapshot:
        return []
    older = int(snapshot.traits["sequence"].searchsorted(np.uint32(newest), "right"))
    budget = int(options().recall_budget_chars * query.share)
    ranked = rank(snapshot, query, vector, request.time_zone, among=older, most=MESSAGES + budget // CHARS_FOR_ANOTHER)
    ids = quoting.choose(snapshot, ranked, request, budget, room)
    messages = (message for message in _read(ids) if not message.turn_id or message.turn_id != request.replaces_turn)
    return [quoting.shortened(message, query.terms, budget) for message in messages]


def _read(ids: list[int]) -> list[Message]:
    rows = StoredMessage.objects.filter(pk__in=ids).values_list("sequence", "role", "content", "turn_id", "said_at")
    return [
        Message(Role(role), content, turn_id=turn_id, said_at=said_at, sequence=sequence)
        for sequence, role, content, turn_id, said_at in sorted(rows)
    ]
