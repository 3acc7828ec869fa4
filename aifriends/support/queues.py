from django.db.models import Q, QuerySet

from aifriends.privacy.models import Erasure
from aifriends.support.models import ErasureRequest, Report

COUNT_UP_TO = 100


def reports(status: str = Report.Status.OPEN) -> QuerySet[Report]:
    return Report.objects.filter(status=status, turn__conversation__is_erased=False)


def erasure_requests() -> QuerySet[ErasureRequest]:
    """Without those that the player has overtaken by erasing it themselves."""
    overtaken = Erasure.objects.filter(subject_id__isnull=False).values("subject_id")
    return ErasureRequest.objects.exclude(Q(player__in=overtaken) | Q(conversation__is_erased=True))


def waiting() -> dict[str, str]:
    """For the menu's badges."""
    counts = {"reports": reports()[:COUNT_UP_TO].count(), "erasures": erasure_requests()[:COUNT_UP_TO].count()}
    return {name: f"{count - 1}+" if count == COUNT_UP_TO else str(count) for name, count in counts.items() if count}
