import uuid

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class Conversation(models.Model):
    """Every writer locks this row before any other, which orders them and keeps MySQL from deadlocking."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    player = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="conversations")
    is_quick = models.BooleanField(_("quick chat"), default=False)
    is_erased = models.BooleanField(default=False)  # closed to everyone while its erasure runs
    # Set while a turn or an import runs. The exact value is its holder's proof of still being the holder.
    lease_until = models.DateTimeField(null=True, blank=True, db_index=True)
    created_at = models.DateTimeField(_("started"), default=timezone.now)
    last_active_at = models.DateTimeField(_("last activity"), default=timezone.now, db_index=True)
    # The time zones in which imports read dates that had no offset, by which the same file is known after a move.
    import_zones = models.JSONField(default=list, blank=True)

    class Meta:
        verbose_name = _("conversation")
        verbose_name_plural = _("conversations")

    @property
    def memory_id(self) -> str:
        return str(self.pk)


class Turn(models.Model):
    """One exchange, with at most one message from each side, and how it went."""

    class Kind(models.TextChoices):
        CHAT = "chat", _("chat")
        GREETING = "greeting", _("greeting")
        OPENER = "opener", _("opener")
        IMPORT = "import", _("imported")

    class Outcome(models.TextChoices):
        PENDING = "pending", _("running")
        OK = "ok", _("ok")
        FALLBACK = "fallback", _("fallback")
        BLOCKED = "blocked", _("blocked")
        FAILED = "failed", _("failed")

    SHOWN = (Outcome.OK, Outcome.FALLBACK, Outcome.BLOCKED)

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="turns")
    kind = models.CharField(max_length=8, choices=Kind, default=Kind.CHAT)
    outcome = models.CharField(max_length=8, choices=Outcome, default=Outcome.PENDING)
    # A hash of the player and the Idempotency-Key header. Null rather than blank, so that it can be unique.
    key = models.CharField(max_length=64, null=True, blank=True, unique=True)
    undone = models.BooleanField(default=False)  # or replaced: by a regenerated turn, or a greeting by an import
    forgotten = models.BooleanField(default=False)  # stays out of memory, rebuilds included
    created_at = models.DateTimeField(default=timezone.now, db_index=True)  # when it was stored

    affection_before = models.PositiveIntegerField(default=0)  # kept, since subtracting a clamped delta is wrong
    affection_delta = models.SmallIntegerField(default=0)
    new_badges = models.JSONField(default=list, blank=True)
    choices = models.JSONField(default=list, blank=True)
    emotion = models.CharField(max_length=16, default="neutral")
    notices = models.JSONField(default=list, blank=True)  # their kinds
    crisis = models.BooleanField(default=False)  # the helpline was shown

    model = models.CharField(max_length=200, blank=True)
    prompt_version = models.CharField(max_length=40, blank=True)
    # Ids, never copies: {"messages": [[turn id, role]], "facts": [id], "summary": true}, without the empty ones.
    recalled = models.JSONField(default=dict, blank=True)
    model_calls = models.PositiveSmallIntegerField(default=0)
    prompt_tokens = models.PositiveIntegerField(default=0)
    completion_tokens = models.PositiveIntegerField(default=0)
    first_word_ms = models.PositiveIntegerField(null=True, blank=True)
    total_ms = models.PositiveIntegerField(null=True, blank=True)
    error = models.CharField(max_length=200, blank=True)

    @property
    def affection_after(self) -> int:
        return max(0, self.affection_before + self.affection_delta)


class ChatLog(models.Model):
    """One message. Rows are ordered by id, never by time."""

    class Speaker(models.TextChoices):
        USER = "USER"
        AI = "AI"

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="logs")
    turn = models.ForeignKey(Turn, models.CASCADE, related_name="logs")
    speaker = models.CharField(max_length=4, choices=Speaker)
    message = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)  # when it was said, which an import keeps
