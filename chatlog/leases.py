"""One writer at a time per conversation, across processes. A lease that its holder lost in a crash runs out."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import UUID

from django.db import connection, transaction
from django.utils import timezone

from chatlog.models import Conversation, Turn

BATCH_LEASE = timedelta(seconds=60)


class Taken(Exception):
    """Another turn or import holds the conversation."""


class Gone(Exception):
    """The conversation was erased, or the lease ran out and passed to someone else."""


@dataclass
class Lease:
    conversation_id: UUID
    until: datetime

    @classmethod
    def take(cls, conversation_id: UUID, duration: timedelta) -> "Lease":
        now = timezone.now()
        while not _swap(conversation_id, None, now + duration, active_at=now):
            if not close_abandoned([conversation_id]):
                raise Taken if Conversation.objects.filter(pk=conversation_id, is_erased=False).exists() else Gone
        return cls(conversation_id, now + duration)

    def release(self) -> None:
        """Inside a transaction, this is also the lock that its other writes need."""
        if not _swap(self.conversation_id, self.until, None):
            raise Gone

    @contextmanager
    def batch(self) -> Iterator[None]:
        """One short transaction of a long job, which renews the lease."""
        until = timezone.now() + BATCH_LEASE
        with transaction.atomic():
            if not _swap(self.conversation_id, self.until, until):
                raise Gone
            yield
        self.until = until


def _swap(conversation_id: UUID, old: datetime | None, new: datetime | None, active_at: datetime | None = None) -> bool:
    """Sets the lease if it is still `old`. Plain SQL, since each turn does this twice and the ORM costs tenfold."""
    times = [connection.ops.adapt_datetimefield_value(time) for time in (new, active_at, old)]
    key = Conversation._meta.pk.get_db_prep_value(conversation_id, connection)
    with connection.cursor() as cursor:
        cursor.execute(
            "UPDATE chatlog_conversation SET lease_until = %s, last_active_at = COALESCE(%s, last_active_at) "
            "WHERE (lease_until = %s OR lease_until IS NULL AND %s) AND id = %s AND NOT is_erased",
            [*times, old is None, key],
        )
        return bool(cursor.rowcount)


@contextmanager
def holding(conversation_id: UUID) -> Iterator[Lease]:
    """For a job that writes in batches, such as an import."""
    lease = Lease.take(conversation_id, BATCH_LEASE)
    try:
        yield lease
    finally:
        lease.release()


def lock(conversation_id: UUID) -> None:
    """Waits for other writers' transactions, but not for a running turn."""
    if not Conversation.objects.select_for_update().filter(pk=conversation_id, is_erased=False).values_list("pk"):
        raise Gone


def close_abandoned(conversation_ids: Collection[UUID], *, grace: timedelta = timedelta()) -> bool:
    """Frees the conversations whose lease has run out, and fails their turns so that they can be sent again."""
    freed = False
    for conversation_id in conversation_ids:
        with transaction.atomic():
            expired = Conversation.objects.filter(pk=conversation_id, lease_until__lt=timezone.now() - grace)
            if expired.update(lease_until=None):
                pending = Turn.objects.filter(conversation_id=conversation_id, outcome=Turn.Outcome.PENDING)
                pending.update(outcome=Turn.Outcome.FAILED, key=None, error="interrupted")
                freed = True
    return freed
