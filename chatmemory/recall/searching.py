"""From a query to the messages that answer it."""

from concurrent.futures import Future
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Self

import numpy as np
from django.db import connection

from chatmemory.blocklist import is_blocked
from chatmemory.chat import ChatRequest
from chatmemory.conf import options
from chatmemory.embeddings import Vectors, get_embedder
from chatmemory.masking import mask
from chatmemory.messages import Message, Role
from chatmemory.models import StoredMessage
from chatmemory.recall import cache, quoting, ranking, signals
from chatmemory.recall.query import Query, stands_alone, understand
from chatmemory.recall.snapshot import Snapshot
from chatmemory.threads import in_thread

LABEL_CHARS = 1200  # beyond the budget: the most that the dates and speakers of quoted messages take
MESSAGES, CHARS_FOR_ANOTHER = 40, 150  # at most 60 messages in the default budget
QUICK_SECONDS = 0.02
NOTHING_FOUND = "No older message matches."


def anticipate(text: str) -> None:
    """Starts to embed a new message, while the caller is still busy with other things.

    If recall then has no use for the vector, the index does.
    """
    embedder = get_embedder() if options().long_term else None
    if embedder and embedder.symmetric and stands_alone(text) and not is_blocked(text):
        embedder.begin(mask(text))


@dataclass
class Search:
    """For the messages from before the window that a text calls for. Quoted, they fit `room`.

    All that needs no vector is done at the start, while the query is being embedded.
    """

    request: ChatRequest
    query: Query
    room: int
    snapshot: Snapshot
    found: signals.Signals
    embedding: "Future[Vectors | None] | None"

    @classmethod
    def start(cls, request: ChatRequest, text: str, room: int, *, deliberate: bool = False) -> Self | None:
        """Blocks. None if there is nothing to look for, or to look in."""
        newest = (request.context.window_start or 0) - 1
        has_past = newest > 0 and options().long_term and not request.ephemeral
        if not has_past or room <= 0 or not (query := understand(text, request, deliberate=deliberate)):
            return None
        embedder = get_embedder()
        embedding = embedder.begin(query.text) if embedder else None
        # Reading half the window ahead spares the next turns a query, and leaves the turns that get undone alone.
        ahead = max([newest, *(message.sequence for message in request.history[: len(request.history) // 2])])
        if not (snapshot := cache.current(request.conversation_id, newest, ahead)):
            return None
        return cls(request, query, room, snapshot, signals.by_text(snapshot, query, request.time_zone), embedding)

    def finish_if_quick(self) -> list[Message] | None:
        """Blocks, but for the vector no longer than a local embedder takes."""
        try:
            vector = self.embedding.result(QUICK_SECONDS) if self.embedding else None
        except TimeoutError:
            return None
        return self._best(vector)

    async def finish(self) -> list[Message]:
        embedder = get_embedder()
        return await in_thread(self._best, await embedder.embed_live(self.query.text) if embedder else None)

    def _best(self, vector: Vectors | None) -> list[Message]:
        """Oldest first."""
        request, query, snapshot = self.request, self.query, self.snapshot
        older = int(snapshot.traits["sequence"].searchsorted(np.uint32(request.context.window_start or 0)))
        budget = int(options().recall_budget_chars * query.share)
        found = self.found | signals.by_meaning(snapshot, vector)
        ranked = ranking.rank(found, ranking.weights_for(query), among=older, most=most_messages(budget))
        messages = _read(snapshot, quoting.choose(snapshot, ranked, request, budget, self.room))
        kept = (message for message in messages if not message.turn_id or message.turn_id != request.replaces_turn)
        return [quoting.shortened(message, query.terms, budget) for message in kept]


async def search(request: ChatRequest, query: str) -> str:
    """The result of the `search_memory` tool."""
    room = options().recall_budget_chars + LABEL_CHARS
    started = await in_thread(Search.start, request, query, room, deliberate=True)
    messages = await started.finish() if started else []
    known = {message.sequence for message in request.context.recalled}
    request.context.recalled += [message for message in messages if message.sequence not in known]
    return quoting.quote(messages, request) or NOTHING_FOUND


def most_messages(budget: int) -> int:
    return MESSAGES + budget // CHARS_FOR_ANOTHER


def _read(snapshot: Snapshot, positions: list[int]) -> list[Message]:
    """In plain SQL, because the ORM would take as long over this as the ranking does."""
    if not positions:
        return []
    said_at = dict(zip(*(snapshot.traits[name][positions].tolist() for name in ("id", "said_at")), strict=True))
    table, places = StoredMessage._meta.db_table, ", ".join(["%s"] * len(said_at))
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT sequence, id, role, content, turn_id FROM {table} WHERE id IN ({places})", [*said_at])
        rows = sorted(cursor.fetchall())
    return [
        Message(Role(role), text, turn_id=turn_id, said_at=datetime.fromtimestamp(said_at[pk], UTC), sequence=sequence)
        for sequence, pk, role, text, turn_id in rows
    ]
