from django.db import models


class DailyCalls(models.Model):
    """Model calls granted on one day. In the database, so that neither a restart nor Redis can reset the cap."""

    day = models.DateField(primary_key=True)
    total = models.PositiveIntegerField(default=0)
    background = models.PositiveIntegerField(default=0)
