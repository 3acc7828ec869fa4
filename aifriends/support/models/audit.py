from typing import Any, NoReturn

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class Reason(models.TextChoices):
    TICKET = "ticket", _("The player asked for help")
    REPORT = "report", _("Reviewing a report")
    SAFETY = "safety", _("Safety or abuse")
    FAULT = "fault", _("Investigating a fault")
    PRIVACY = "privacy", _("The player's privacy request")
    LEGAL = "legal", _("Legal obligation")


class Action(models.TextChoices):
    LIST = "list", _("Viewed a list")
    SEARCH = "search", _("Searched the desk")
    VIEW = "view", _("Viewed account details")
    OPEN = "open", _("Gave a reason to read")
    READ = "read", _("Read a conversation")
    FIND = "find", _("Searched a conversation")
    EXPORT = "export", _("Exported a player's data")
    RESET = "reset", _("Reset memory")
    REBUILD = "rebuild", _("Rebuilt memory")
    SUSPEND = "suspend", _("Suspended a player")
    LIFT = "lift", _("Lifted a suspension")
    QUEUE_ERASURE = "queue_erasure", _("Queued an erasure")
    REJECT_ERASURE = "reject_erasure", _("Turned down an erasure")
    ERASE = "erase", _("Started an erasure")
    UPHOLD_REPORT = "uphold_report", _("Upheld a report")
    DISMISS_REPORT = "dismiss_report", _("Dismissed a report")
    ADD_STAFF = "add_staff", _("Added a member of staff")
    CHANGE_STAFF = "change_staff", _("Changed a member of staff")
    SET_PASSWORD = "set_password", _("Set a staff password")


class AppendOnly(TypeError):
    def __init__(self) -> None:
        super().__init__("the audit trail can only be added to")


class AuditQuerySet(models.QuerySet["AuditEntry"]):
    def _refuse(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise AppendOnly

    # bulk_create can overwrite rows too, with update_conflicts.
    update = delete = bulk_update = bulk_create = _refuse


class AuditEntry(models.Model):
    """Holds ids and choices only, and no foreign key, so that it outlives an erasure and gives nothing away."""

    created_at = models.DateTimeField(_("time"), default=timezone.now)
    staff_id = models.UUIDField(db_index=True)
    action = models.CharField(_("action"), max_length=16, choices=Action, db_index=True)
    reason = models.CharField(_("reason"), max_length=8, choices=Reason, blank=True)
    player_id = models.UUIDField(null=True, blank=True, db_index=True)
    conversation_id = models.UUIDField(null=True, blank=True, db_index=True)
    turn_id = models.BigIntegerField(null=True, blank=True)
    receipt_id = models.UUIDField(null=True, blank=True)  # of an erasure

    objects = AuditQuerySet.as_manager()

    class Meta:
        verbose_name = _("audit entry")
        verbose_name_plural = _("audit trail")
        indexes = [models.Index(fields=[subject, "action"]) for subject in ("player_id", "conversation_id")]
        base_manager_name = "objects"
        default_permissions = ("view",)
        permissions = [
            ("use_desk", "Can look up players, read with a reason, close reports and queue erasures"),
            ("act_on_players", "Can reset and rebuild memory, export, suspend and erase"),
        ]

    def save(self, **kwargs: Any) -> None:
        if self.pk is not None:
            raise AppendOnly
        super().save(**kwargs)

    def delete(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise AppendOnly
