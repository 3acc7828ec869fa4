"""When each scheduled job last succeeded, as told by Celery's signal."""

import math
import time
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, cast

from celery.schedules import BaseSchedule, maybe_schedule
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from aifriends.celery import app
from aifriends.privacy.models import CleanupRun
from aifriends.support.models import JobSuccess

WRITE_EVERY_SECONDS = 55  # just under a minute, so that a job that runs every minute is recorded each time
GRACE = timedelta(minutes=5)
CLEANUP = "aifriends.privacy.tasks.clean_up_if_due"
CLEANUP_EVERY = timedelta(hours=25)  # the longest day, where clocks change
NAMES = {
    "index_due": _("Index messages for recall"),
    "digest_due": _("Write summaries and facts"),
    "find_stale_vectors": _("Find outdated vectors"),
    "close_abandoned_turns": _("Close abandoned turns"),
    "erase_due": _("Run erasures"),
    "clean_up_if_due": _("Nightly cleanup"),
    "roll_up": _("Add up these statistics"),
}

_written_at: dict[str, float] = {}


@dataclass(frozen=True)
class Job:
    task: str
    succeeded_at: datetime | None
    overdue: bool

    @property
    def name(self) -> str:
        return str(NAMES.get(self.task.rpartition(".")[2], self.task))


def _schedules() -> dict[str, Any]:
    return {entry["task"]: entry["schedule"] for entry in app.conf.beat_schedule.values()}


def record_success(sender: Any, **kwargs: object) -> None:
    now = time.monotonic()
    if now - _written_at.get(sender.name, -math.inf) >= WRITE_EVERY_SECONDS and sender.name in _schedules():
        _written_at[sender.name] = now
        JobSuccess.objects.update_or_create(task=sender.name, defaults={"succeeded_at": timezone.now()})


def scheduled() -> list[Job]:
    succeeded: dict[str, datetime | None] = dict(JobSuccess.objects.values_list("task", "succeeded_at"))
    # The cleanup's task only looks whether it is due, so its success says nothing of the cleanup.
    nightly = CleanupRun.objects.filter(as_of=None, finished_at__isnull=False).order_by("-started_at")
    succeeded[CLEANUP] = nightly.values_list("finished_at", flat=True).first()
    schedules = _schedules() | {CLEANUP: CLEANUP_EVERY}
    return [Job(task, at := succeeded.get(task), _overdue(schedule, at)) for task, schedule in schedules.items()]


def _overdue(schedule: Any, succeeded_at: datetime | None) -> bool:
    if succeeded_at is None:
        return True
    timetable = cast(BaseSchedule, maybe_schedule(schedule, app=app))
    return timetable.remaining_estimate(succeeded_at.astimezone(app.timezone)) < -GRACE
