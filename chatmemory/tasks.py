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
            due = Conversation.objects.filter(index_at__lte=timezone.now())
            ids = list(due.order_by("index_at").values_list("pk", flat=True)[:50])
            if not ids:
                return
            for conversation_id in ids:
                lease = timezone.now() + INDEX_LEASE
                if due.filter(pk=conversation_id).update(index_at=lease):
                    more = recall.index(conversation_id)
                    # A turn that came meanwhile has set a time of its own, which stands.
                    leased = Conversation.objects.filter(pk=conversation_id, index_at=lease)
                    leased.update(index_at=timezone.now() if more else None)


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
