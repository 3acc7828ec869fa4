import uuid

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from chatlog.models import Conversation
from soulmates import relationship

MAX_NAME_CHARS = 50


class Soulmate(models.Model):
    class Gender(models.TextChoices):
        FEMALE = "FEMALE", _("Woman")
        MALE = "MALE", _("Man")
        OTHER = "OTHER", _("Another gender")

    player = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="soulmates")
    conversation = models.OneToOneField(Conversation, models.CASCADE, related_name="soulmate")
    salt = models.UUIDField(default=uuid.uuid4, editable=False)  # tells it from an erased one that had its id
    created_at = models.DateTimeField(default=timezone.now)

    name = models.CharField(max_length=MAX_NAME_CHARS, db_index=True)
    gender = models.CharField(max_length=6, choices=Gender)
    personality_keywords = models.JSONField(default=list, blank=True)
    hobbies = models.JSONField(default=list, blank=True)
    speech_styles = models.JSONField(default=list, blank=True)
    description = models.TextField(blank=True)
    greeting = models.TextField(blank=True)
    character_image_id = models.JSONField(null=True, blank=True)  # a cast member's slug, or a client's own id
    has_card = models.BooleanField(default=False)
    portrait_version = models.PositiveIntegerField(default=0)  # 0 without an upload; it keeps browsers' caches fresh

    affection_score = models.PositiveIntegerField(default=0)
    turn_count = models.PositiveIntegerField(default=0)
    badges = models.JSONField(default=list, blank=True)
    last_talked_at = models.DateTimeField(null=True, blank=True)
    last_opener_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        verbose_name = _("soulmate")
        verbose_name_plural = _("soulmates")

    @property
    def memory_id(self) -> str:
        return str(self.conversation_id)

    @property
    def level(self) -> int:
        return relationship.level(self.affection_score)

    @property
    def stage(self) -> str:
        return relationship.stage_name(self.affection_score)

    @property
    def days_together(self) -> int:
        return (timezone.localdate() - timezone.localdate(self.created_at)).days + 1


class ImportedCard(models.Model):
    """The card as it came, kept apart because it can be large."""

    soulmate = models.OneToOneField(Soulmate, models.CASCADE, primary_key=True, related_name="card")
    data = models.TextField()  # JSON text: MySQL's JSON type would reorder the keys


class Portrait(models.Model):
    """In the database, so that every machine has it and erasure has one place to look."""

    soulmate = models.OneToOneField(Soulmate, models.CASCADE, primary_key=True, related_name="portrait")
    webp = models.BinaryField()
