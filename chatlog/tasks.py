from datetime import timedelta

from celery import shared_task
from django.utils import timezone

from chatlog import leases
from chatlog.models import Conversation

GRACE = timedelta(minutes=1)  # a late turn may still commit, as long as nobody wants its place


@shared_task
def close_abandoned_turns() -> None:
    expired = Conversation.objects.filter(lease_until__lt=timezone.now() - GRACE)
    leases.close_abandoned(list(expired.values_list("pk", flat=True)), grace=GRACE)
