from django.db import models
from django.utils import timezone

from chatmemory.models.conversation import Conversation


class Fact(models.Model):
    """One line of the memory book. An extracted fact quotes its source; one that the user added has none."""

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="facts")
    text = models.TextField()
    quote = models.TextField(blank=True)
    turn_id = models.CharField(max_length=64, blank=True)
    pinned = models.BooleanField(default=False)
    by_user = models.BooleanField(default=False)  # written or corrected by hand
    # The old fact is kept out of sight, so that undoing the newer one brings it back.
    replaced_by = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="replaces")
    said_at = models.DateTimeField(default=timezone.now)


class Summary(models.Model):
    """The rolling summary up to one message. Earlier rows are checkpoints to resume from after forgetting."""

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="summaries")
    through = models.PositiveIntegerField()
    text = models.TextField()
    by_user = models.BooleanField(default=False)
    own_words = models.TextField(blank=True)  # the sentences of a corrected summary that the user wrote
