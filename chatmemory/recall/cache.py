"""Keeps the snapshots of busy conversations, and brings them up to date with the database."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
from django.db.models import Count, Max

from chatmemory import rows
from chatmemory.conf import configured
from chatmemory.embeddings import get_embedder
from chatmemory.embeddings.expiring import ExpiringCache
from chatmemory.models import Conversation, MessageVector, MessageWords, StoredMessage
from chatmemory.recall.entries import entry, slice_after, span
from chatmemory.recall.meanings import Meanings, space
from chatmemory.recall.snapshot import Snapshot

MAX_BYTES = 256 << 20
OVERHEAD_BYTES = 4096  # of the objects around a snapshot's arrays
IDLE_SECONDS = 15 * 60


@configured
def _snapshots() -> ExpiringCache[str, Snapshot]:
    return ExpiringCache(MAX_BYTES, IDLE_SECONDS, lambda snapshot: snapshot.nbytes + OVERHEAD_BYTES)


def current(conversation_id: str, needed: int, wanted: int) -> Snapshot:
    """A snapshot up to the sequence `needed` at least. If it must read, it reads on to `wanted`."""
    # Read first, so that whatever is deleted during the rest shows as a new revision next time.
    found = rows.values(Conversation, "revision", pk=conversation_id)
    revision = found[0][0] if found else 0
    snapshot = _snapshots().get(conversation_id)
    if not snapshot or (snapshot.revision != revision and not _is_intact(conversation_id, snapshot)):
        _snapshots().discard(conversation_id)
        snapshot = Snapshot()
    if snapshot.through < needed:
        snapshot = _with_words(conversation_id, snapshot, wanted)
    if snapshot:
        snapshot = replace(snapshot, revision=revision, meanings=_meanings(conversation_id, snapshot, needed))
        _snapshots().put(conversation_id, snapshot)
    return snapshot


def evict(conversation_ids: Collection[str], *, holding: int = 0) -> None:
    """Drops the snapshots that reach the sequence `holding`."""
    for conversation_id in conversation_ids:
        if (snapshot := _snapshots().get(conversation_id)) and snapshot.through >= holding:
            _snapshots().discard(conversation_id)


def _is_intact(conversation_id: str, snapshot: Snapshot) -> bool:
    """True after an undo, which takes only newer messages. The id tells a conversation from its namesake."""
    messages = StoredMessage.objects.filter(conversation_id=conversation_id, sequence__lte=snapshot.through)
    stored = messages.aggregate(count=Count("id"), last=Max("id"))
    return bool(stored["count"] == len(snapshot) and stored["last"] == snapshot.traits["id"].max())


def _with_words(conversation_id: str, snapshot: Snapshot, wanted: int) -> Snapshot:
    rest = span(conversation_id, snapshot.through, wanted)
    snapshot = snapshot.extended(rows.values(MessageWords, "traits", "terms", order="sequence", **rest))
    if snapshot.through == wanted:
        return snapshot
    messages, more = slice_after(conversation_id, snapshot.through, wanted)
    snapshot = snapshot.extended([entry(message) for message in messages])
    return snapshot if more else replace(snapshot, through=wanted)


def _meanings(conversation_id: str, snapshot: Snapshot, needed: int) -> Meanings | None:
    embedder, known, sequences = get_embedder(), snapshot.meanings, snapshot.traits["sequence"]
    count = len(known or ())
    if embedder is None or count == len(snapshot) or sequences[count] > needed:
        return known
    if known and count >= 2 * known.centred_on:
        known, count = None, 0  # the conversation has outgrown its centre
    rest = span(conversation_id, sequences[count] - 1, snapshot.through)
    found = rows.values(MessageVector, "sequence", "vector", space=space(embedder), order="sequence", **rest)
    if not found:
        return known
    stored, vectors = zip(*found, strict=True)
    packed = np.frombuffer(b"".join(vectors), np.int8).reshape(len(found), -1)
    in_step = list(stored) == sequences[count : count + len(found)].tolist()
    if not in_step or (known and packed.shape[1] != len(known.centre)):
        return None  # deleted or rebuilt meanwhile
    return known.extended(packed) if known else Meanings.of(packed)
