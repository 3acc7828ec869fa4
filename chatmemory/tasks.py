"""Sweeps for beat to run every few seconds. They take no arguments: what is due is in the database."""

import asyncio
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from celery import shared_task
from django.utils import timezone

from chatmemory import digest, recall, rows
from chatmemory.conf import options
from chatmemory.models import Conversation
from chatmemory.providers import get_provider

SWEEP_SECONDS = 20
INDEX_LEASE = timedelta(minutes=1)
DIGESTS_AT_ONCE = 16
STALE_AT_ONCE = 5000

_indexing, _digesting = threading.Lock(), threading.Lock()


@contextmanager
def _alone(lock: threading.Lock) -> Iterator[bool]:
    """One sweep of a kind per process, so that slow ones can't take every thread of the worker."""
    acquired = lock.acquire(blocking=False)
    try:
        yield acquired and options().long_term
    finally:
        if acquired:
            lock.release()


@shared_task
def index_due() -> None:
    with _alone(_indexing) as may_run, rows.unflushed():  # what a power cut loses of this is due again
        end = time.monotonic() + SWEEP_SECONDS
        while may_run and time.monotonic() < end:
            now = timezone.now()
            due = rows.values(Conversation, "pk", index_at__lte=now, order="index_at", limit=50)
            if not due:
                return
            for (conversation_id,) in due:
                lease = timezone.now() + INDEX_LEASE
                if rows.update(Conversation, {"index_at": lease}, pk=conversation_id, index_at__lte=now):
                    again = timezone.now() if recall.index(conversation_id) else None
                    # A turn that came meanwhile has set a time of its own, which stands.
                    rows.update(Conversation, {"index_at": again}, pk=conversation_id, index_at=lease)


@shared_task
def find_stale_vectors() -> None:
    """Catches up after a change of embedder, or after it was down."""
    if options().long_term:
        ids = list(recall.stale_conversations().values_list("pk", flat=True)[:STALE_AT_ONCE])
        Conversation.objects.filter(pk__in=ids, index_at=None).update(index_at=timezone.now())


@shared_task
def digest_due() -> None:
    with _alone(_digesting) as may_run:
        end = time.monotonic() + SWEEP_SECONDS
        at_once = 1 if get_provider().concurrency else DIGESTS_AT_ONCE
        while may_run and time.monotonic() < end and (claimed := digest.claim_due(at_once)):
            asyncio.run(_digest_all(claimed))


async def _digest_all(conversations: list[Conversation]) -> None:
    try:
        await asyncio.to_thread(get_provider().prepare)
        await asyncio.gather(*map(digest.digest, conversations))
    finally:
        await get_provider().aclose()
