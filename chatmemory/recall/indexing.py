"""Writes and deletes the stored index."""

import time
from collections.abc import Collection, Sequence
from typing import TypeVar

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet, Subquery

from chatmemory import rows
from chatmemory.conf import options
from chatmemory.embeddings import Embedder, get_embedder
from chatmemory.errors import ModelError
from chatmemory.models import Conversation, MessageVector, MessageWords, StoredMessage
from chatmemory.recall import cache
from chatmemory.recall.entries import entry, slice_after, span, spoken_text
from chatmemory.recall.meanings import pack, space

Row = TypeVar("Row", MessageWords, MessageVector)

SLICE_SECONDS = 2.0
VECTORS_AT_ONCE = 256
VECTOR_CHARS_AT_ONCE = 40_000


def index(conversation_id: str) -> bool:
    """Indexes for a few seconds, all words before any vectors. Returns whether there is more to do now."""
    end = time.monotonic() + SLICE_SECONDS
    while _index_words(conversation_id):
        if time.monotonic() > end:
            return True
    embedder = get_embedder()
    while embedder and not embedder.resting and _index_vectors(conversation_id, embedder):
        if time.monotonic() > end:
            return True
    return False


def keep_live_vector(message: StoredMessage) -> None:
    """Call it in the transaction that stores the message. Indexing, perhaps on another machine, then has less to do."""
    embedder = get_embedder() if options().long_term else None
    if embedder and embedder.symmetric and (vector := embedder.recent(spoken_text(message))) is not None:
        rows.insert(_vector_row(message, ~space(embedder), pack(vector[None]).tobytes()))


def is_indexing(conversation_id: str) -> bool:
    """Whether some message from before the window can't be recalled yet in every way that is working."""
    if not options().long_term:
        return False
    embedder = get_embedder()
    if embedder and not embedder.failed:
        return _lacking_vectors(embedder, but_last=options().max_messages).filter(pk=conversation_id).exists()
    # A turn reads one slice of unindexed messages by itself.
    return slice_after(conversation_id, _progress(MessageWords, conversation_id))[1]


def stale_conversations() -> QuerySet[Conversation]:
    """Those that lack vectors although no work is due on them: the embedder has changed, or was down."""
    embedder = get_embedder()
    if embedder is None or embedder.resting:
        return Conversation.objects.none()
    return _lacking_vectors(embedder).filter(is_empty=False, index_at=None)


def unindex(conversation_id: str, sequences: Collection[int]) -> None:
    """Call it with the conversation locked, in the transaction that deletes these messages."""
    for model in (MessageWords, MessageVector):
        model.objects.filter(conversation_id=conversation_id, sequence__in=sequences).delete()
    _forget_in_memory([conversation_id], min(sequences, default=0))


def drop(conversation_ids: Collection[str]) -> None:
    """Call it with the conversations locked, in the transaction that deletes all their messages."""
    for model in (MessageWords, MessageVector):
        model.objects.filter(conversation_id__in=conversation_ids).delete()
    _forget_in_memory(conversation_ids, 0)


def _forget_in_memory(conversation_ids: Collection[str], sequence: int) -> None:
    cache.evict(conversation_ids, holding=sequence)
    if embedder := get_embedder():
        embedder.forget_recent()


def _lacking_vectors(embedder: Embedder, but_last: int = 0) -> QuerySet[Conversation]:
    newest = StoredMessage.objects.filter(conversation=OuterRef("pk")).order_by("-sequence").values("sequence")
    newest = newest[but_last : but_last + 1]
    its_vector = MessageVector.objects.filter(
        conversation=OuterRef("pk"), sequence=OuterRef("newest"), space=space(embedder)
    )
    return Conversation.objects.alias(newest=Subquery(newest)).filter(~Exists(its_vector), newest__isnull=False)


def _last(model: type[Row], conversation_id: str) -> Row | None:
    in_order = {"space__gt": -1} if model is MessageVector else {}
    return rows.first(model, conversation_id=conversation_id, order="-sequence", **in_order)


def _progress(model: type[Row], conversation_id: str) -> int:
    last = _last(model, conversation_id)
    return last.sequence if last else 0


def _index_words(conversation_id: str) -> bool:
    after = _progress(MessageWords, conversation_id)
    messages, more = slice_after(conversation_id, after)
    if not messages:
        return False
    new = [
        MessageWords(conversation_id=conversation_id, sequence=message.sequence, **entry(message)._asdict())
        for message in messages
    ]
    return not _append(new, messages, after) or more


def _index_vectors(conversation_id: str, embedder: Embedder) -> bool:
    last = _last(MessageVector, conversation_id)
    after = last.sequence if last and last.space == space(embedder) else 0
    messages, more = slice_after(conversation_id, after, count=VECTORS_AT_ONCE, chars=VECTOR_CHARS_AT_ONCE)
    if not messages:
        return False
    try:
        vectors = _vectors(messages, embedder)
    except ModelError:
        return False
    if last and (last.space, len(last.vector)) != (space(embedder), len(vectors[0])):
        with transaction.atomic():
            Conversation.lock(conversation_id)
            MessageVector.objects.filter(conversation_id=conversation_id).delete()
        cache.evict([conversation_id])
    new = [_vector_row(message, space(embedder), vector) for message, vector in zip(messages, vectors, strict=True)]
    return not _append(new, messages, after) or more


def _vectors(messages: Sequence[StoredMessage], embedder: Embedder) -> list[bytes]:
    def embedded(some: Sequence[StoredMessage]) -> dict[int, bytes]:
        packed = pack(embedder.embed(list(map(spoken_text, some)))) if some else ()
        return {message.sequence: vector.tobytes() for message, vector in zip(some, packed, strict=True)}

    stretch = span(messages[0].conversation_id, messages[0].sequence - 1, messages[-1].sequence)
    kept = rows.values(MessageVector, "sequence", "vector", space=~space(embedder), **stretch)
    vectors = {sequence: bytes(vector) for sequence, vector in kept}
    vectors |= embedded([message for message in messages if message.sequence not in vectors])
    if len(set(map(len, vectors.values()))) > 1:  # the model has changed behind its name
        vectors = embedded(messages)
    return [vectors[message.sequence] for message in messages]


def _vector_row(message: StoredMessage, space: int, vector: bytes) -> MessageVector:
    return MessageVector(conversation_id=message.conversation_id, sequence=message.sequence, space=space, vector=vector)


@transaction.atomic
def _append(new: Sequence[Row], messages: Sequence[StoredMessage], after: int) -> bool:
    """Saves the rows of those messages that still exist, unless the index no longer ends at `after`."""
    model, conversation_id = type(new[0]), messages[0].conversation_id
    Conversation.lock(conversation_id)
    if _progress(model, conversation_id) != after:
        return False
    stretch = span(conversation_id, after, messages[-1].sequence)
    if model is MessageVector:
        rows.delete(model, **stretch)  # the ones that turns kept
    alive = {pk for (pk,) in rows.values(StoredMessage, "pk", **stretch)}
    if kept := [row for row, message in zip(new, messages, strict=True) if message.pk in alive]:
        rows.insert_all(kept)
    return True
