"""Background work that is waiting, read from the database at each scrape, so every server reports the same."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from django.db import Error
from django.db.models import Count, Max, Min, QuerySet
from django.utils import timezone
from prometheus_client.core import GaugeMetricFamily as Gauge
from prometheus_client.registry import Collector

from aifriends.privacy.models import CleanupRun, Erasure
from aifriends.support.models import JobSuccess
from chatmemory.models import Conversation


class Backlog(Collector):
    def collect(self) -> Iterator[Gauge]:
        try:
            gauges = [*_waiting(), _last_successes()]
        except Error:
            gauges = []
        yield Gauge("aifriends_database_up", "Whether the database answered this scrape.", value=bool(gauges))
        yield from gauges


def _waiting() -> list[Gauge]:
    now = timezone.now()
    unfinished = [stage for stage in Erasure.Stage if stage != Erasure.Stage.DONE]  # a list can use the index
    work: dict[str, tuple[QuerySet[Any], str]] = {
        "erasure": (Erasure.objects.filter(stage__in=unfinished), "requested_at"),
        "index": (Conversation.objects.filter(index_at__lte=now), "index_at"),
        "digest": (Conversation.objects.filter(digest_at__lte=now), "digest_at"),
    }
    size = Gauge("aifriends_backlog", "Erasures or conversations whose work is due.", labels=["work"])
    age = Gauge("aifriends_backlog_age_seconds", "How long the oldest of them has waited.", labels=["work"])
    for name, (rows, since) in work.items():
        found = rows.aggregate(size=Count("*"), oldest=Min(since))
        size.add_metric([name], found["size"])
        age.add_metric([name], (now - (found["oldest"] or now)).total_seconds())
    return [size, age]


def _last_successes() -> Gauge:
    times: dict[str, datetime | None] = dict(JobSuccess.objects.values_list("task", "succeeded_at"))
    times["cleanup"] = CleanupRun.objects.filter(as_of=None).aggregate(last=Max("finished_at"))["last"]
    gauge = Gauge("aifriends_last_success_timestamp_seconds", "When a job last succeeded.", labels=["task"])
    for task, at in times.items():
        gauge.add_metric([task.rpartition(".")[2]], at.timestamp() if at else 0)
    return gauge
