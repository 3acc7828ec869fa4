import uuid

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class Erasure(models.Model):
    """A job and its receipt. It names its subject only for as long as there are rows to delete."""

    class Kind(models.TextChoices):
        PLAYER = "player", _("player")
        CONVERSATION = "conversation", _("conversation")

    class Stage(models.TextChoices):
        ROWS = "rows", _("deleting")
        PAGES = "pages", _("rewriting the database file")
        JOURNAL = "journal", _("emptying the journal")
        DONE = "done", _("done")

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    kind = models.CharField(max_length=12, choices=Kind)
    subject_id = models.UUIDField(null=True, blank=True, unique=True)
    stage = models.CharField(max_length=8, choices=Stage, default=Stage.ROWS)
    requested_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField(default=timezone.now)  # its place in the queue
    finished_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        verbose_name = _("erasure")
        verbose_name_plural = _("erasures")
        indexes = [models.Index(fields=["stage", "due_at"])]

    @property
    def status(self) -> str:
        return "done" if self.stage == self.Stage.DONE else "pending"


class Tombstone(models.Model):
    """The hashed id of an erased player, soulmate or conversation, by which a restore leaves it out."""

    digest = models.CharField(primary_key=True, max_length=32)
    is_copied = models.BooleanField(default=False, db_index=True)  # to the ledger file


class CleanupRun(models.Model):
    started_at = models.DateTimeField(default=timezone.now, db_index=True)
    finished_at = models.DateTimeField(null=True, blank=True)  # only after a success
    as_of = models.DateField(null=True, blank=True)
    removed = models.JSONField(default=dict, blank=True)  # counts
    error = models.CharField(max_length=100, blank=True)  # an exception's type

    class Meta:
        verbose_name = _("cleanup")
        verbose_name_plural = _("cleanups")
