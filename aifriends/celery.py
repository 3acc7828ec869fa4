"""Celery's configuration and beat's schedule. Each scheduled task sweeps what the database says is due."""

from datetime import timedelta
from typing import Any

from celery import Celery
from celery.beat import Scheduler, Service
from celery.signals import beat_init, task_prerun
from django.conf import settings
from django.db import close_old_connections


def _every(seconds: int, task: str) -> dict[str, dict[str, Any]]:
    # A sweep that nobody took up in time is dropped, since the next one does its work.
    return {task: {"task": task, "schedule": seconds, "options": {"expires": max(seconds, 10)}}}


class SleepingScheduler(Scheduler):
    """Keeps no file, since the database knows what has run."""

    def adjust(self, n: float, drift: float = 0) -> float:
        """Celery would wake 10 ms early and spin until the task is due, holding the GIL."""
        return n


_MEMORY_SWEEPS = {
    **_every(3, "chatmemory.tasks.index_due"),
    **_every(6, "chatmemory.tasks.digest_due"),
    **_every(300, "chatmemory.tasks.find_stale_vectors"),
}

app = Celery("aifriends")
app.set_default()
app.conf.update(
    broker_url=settings.REDIS_URL.replace("unix://", "redis+socket://", 1) or "memory://localhost",
    broker_transport_options={"socket_connect_timeout": 1} if settings.REDIS_URL else {"polling_interval": 0.5},
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    CELERY_DB_REUSE_MAX=1000,  # or each sweep would cost a new connection, which is most of an idle server's CPU
    task_ignore_result=True,
    task_publish_retry=False,
    timezone=settings.TIME_ZONE,
    worker_pool="threads",
    worker_concurrency=4,
    # With a prefetch limit, the in-memory transport stalls between batches.
    worker_prefetch_multiplier=1 if settings.REDIS_URL else 0,
    worker_hijack_root_logger=False,
    worker_enable_remote_control=False,
    beat_scheduler="aifriends.celery:SleepingScheduler",
    beat_schedule={
        **(_MEMORY_SWEEPS if settings.CHATMEMORY["LONG_TERM"] else {}),
        **_every(60, "chatlog.tasks.close_abandoned_turns"),
        **_every(5, "aifriends.privacy.tasks.erase_due"),
        **_every(60, "aifriends.privacy.tasks.clean_up_if_due"),
        **_every(60, "aifriends.support.tasks.roll_up"),
    },
)
app.autodiscover_tasks()


@task_prerun.connect
def drop_broken_connections(sender: Any, **kwargs: object) -> None:
    if not sender.request.is_eager:
        close_old_connections()


@beat_init.connect
def catch_up(sender: Service, **kwargs: object) -> None:
    """Runs every sweep at start, rather than one interval later."""
    for entry in sender.scheduler.schedule.values():
        entry.last_run_at = app.now() - timedelta(days=1)
