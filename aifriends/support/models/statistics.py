from django.db import models


class DailyStats(models.Model):
    """One day's totals, in the server's time zone. They tell nothing of any player, so erasure leaves them."""

    day = models.DateField(primary_key=True)
    first_turn_id = models.BigIntegerField()  # no turn of this day has a lower id
    players = models.PositiveIntegerField(default=0)
    turns = models.PositiveIntegerField(default=0)
    failed = models.PositiveIntegerField(default=0)
    fallbacks = models.PositiveIntegerField(default=0)
    crises = models.PositiveIntegerField(default=0)
    prompt_tokens = models.PositiveBigIntegerField(default=0)
    completion_tokens = models.PositiveBigIntegerField(default=0)
    # Histograms, {milliseconds: turns}, because percentiles can't be added up.
    first_word_ms = models.JSONField(default=dict)
    total_ms = models.JSONField(default=dict)

    class Meta:
        default_permissions = ()


class RollupCursor(models.Model):
    """A single row: the last turn that DailyStats has counted."""

    turn_id = models.BigIntegerField(default=0)

    class Meta:
        default_permissions = ()


class JobSuccess(models.Model):
    task = models.CharField(primary_key=True, max_length=150)
    succeeded_at = models.DateTimeField()

    class Meta:
        default_permissions = ()
