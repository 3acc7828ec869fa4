from datetime import timedelta

from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.translation import gettext as _

from aifriends.privacy.models import CleanupRun
from aifriends.support import charts, jobs, statistics
from aifriends.support.views.base import page

PERIODS = {"7": 7, "30": 30, "90": 90}
NOTABLE_LAG = timedelta(minutes=10)


def dashboard(request: HttpRequest) -> HttpResponse:
    period = PERIODS.get(request.GET.get("days", ""), 30)
    days, since = statistics.last_days(period), statistics.uncounted_since()
    return page(
        request,
        "dashboard",
        _("Dashboard"),
        period=period,
        periods=PERIODS.values(),
        charts=charts.draw_all(days),
        behind_since=since if since and timezone.now() - since > NOTABLE_LAG else None,
        jobs=jobs.scheduled(),
        cleanups=CleanupRun.objects.order_by("-started_at")[:3],
    )
