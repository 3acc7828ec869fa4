import secrets

from django.db import connection, models
from django.utils import timezone

from chatmemory import rows
from chatmemory.messages import Role


def new_revision() -> int:
    """Random rather than counted, so that a row that is made again never repeats one that a cache has seen."""
    return secrets.randbits(62)


class Conversation(models.Model):
    """Every writer locks this row first, which orders them and keeps MySQL from deadlocking."""

    id = models.CharField(primary_key=True, max_length=64)
    last_sequence = models.PositiveIntegerField(default=0)
    revision = models.BigIntegerField(default=new_revision)  # changes whenever something is taken out
    last_active_at = models.DateTimeField(default=timezone.now)
    expired_at = models.DateTimeField(null=True, blank=True)  # when the cleanup took its messages
    is_empty = models.BooleanField(default=False)  # cleared or expired, and silent since
    # What background work is due lives here, so a lost broker message loses nothing.
    index_at = models.DateTimeField(null=True, blank=True, db_index=True)
    digest_at = models.DateTimeField(null=True, blank=True, db_index=True)
    digest_held_until = models.DateTimeField(default=timezone.now)  # a worker's lease, or the pause after a failure
    digest_failures = models.PositiveSmallIntegerField(default=0)
    facts_through = models.PositiveIntegerField(default=0)

    class Meta:
        indexes = [models.Index(fields=["is_empty", "last_active_at"])]

    @classmethod
    def lock(cls, conversation_id: str) -> "Conversation | None":
        return rows.first(cls, pk=conversation_id, lock=True)

    @classmethod
    def lock_or_create(cls, conversation_id: str) -> "Conversation":
        while (row := cls.lock(conversation_id)) is None:
            # An upsert. On MySQL, plain inserts that collide each keep a shared lock, and deadlock on raising it.
            target = ["id"] if connection.features.supports_update_conflicts_with_target else None
            Conversation.objects.bulk_create(
                [cls(pk=conversation_id)], update_conflicts=True, update_fields=["last_active_at"], unique_fields=target
            )
        return row


class StoredMessage(models.Model):
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="messages", db_index=False)
    sequence = models.PositiveIntegerField()
    turn_id = models.CharField(max_length=64)
    role = models.CharField(max_length=9, choices=[(role.value, role.value) for role in Role])
    content = models.TextField()
    tool_calls = models.JSONField(null=True, blank=True)
    tool_call_id = models.CharField(max_length=255, blank=True)
    said_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["conversation", "sequence"], name="message_sequence")]
        indexes = [models.Index(fields=["conversation", "turn_id"])]
