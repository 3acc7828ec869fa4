from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from aifriends.support.models.audit import Reason
from chatlog.models import Conversation, Turn


class Report(models.Model):
    """A player's complaint about one reply. It holds no text, and goes with its turn."""

    class Complaint(models.TextChoices):
        HARMFUL = "harmful", _("Harmful")
        SEXUAL = "sexual", _("Sexual")
        WRONG = "wrong", _("Wrong")
        OTHER = "other", _("Something else")

    class Status(models.TextChoices):
        OPEN = "open", _("Waiting")
        UPHELD = "upheld", _("Upheld")
        DISMISSED = "dismissed", _("Dismissed")

    turn = models.OneToOneField(Turn, models.CASCADE, related_name="report")
    reason = models.CharField(max_length=8, choices=Complaint)
    status = models.CharField(max_length=9, choices=Status, default=Status.OPEN, db_index=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name = _("report")
        verbose_name_plural = _("reports")
        default_permissions = ()


class ErasureRequest(models.Model):
    """Waits for an Operator. Once decided it is deleted, and the audit trail keeps what happened."""

    player = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="erasure_requests")
    # Without one, the whole player is to be erased.
    conversation = models.ForeignKey(Conversation, models.CASCADE, null=True, related_name="erasure_requests")
    reason = models.CharField(max_length=8, choices=Reason)
    staff_id = models.UUIDField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name = _("erasure request")
        verbose_name_plural = _("erasure requests")
        default_permissions = ()
