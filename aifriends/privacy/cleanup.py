"""The nightly job: when it is due, and one recorded run of it."""

import logging
from datetime import date, datetime, time, timedelta

from django.utils import timezone

from aifriends.privacy import erasing, ledger, locks, retention, sqlite
from aifriends.privacy.models import CleanupRun
from aifriends.privacy.retention import Counts

AT = time(4)
RETRY_AFTER = timedelta(minutes=15)

logger = logging.getLogger(__name__)


def run_if_due() -> None:
    with locks.exclusive("cleanup") as acquired:
        if acquired and is_due(timezone.now()):
            logger.info("The cleanup removed %s", _recorded(None))


def run(as_of: date | None = None) -> Counts:
    """Waits for a run that is under way."""
    with locks.exclusive("cleanup", wait=True):
        return _recorded(as_of)


def preview(as_of: date | None = None) -> Counts:
    return _apply_rules(as_of, dry_run=True)


def is_due(now: datetime) -> bool:
    """True until a run has succeeded since the clock last showed 04:00, however long ago that was."""
    local = now.astimezone(timezone.get_default_timezone())
    last_night = datetime.combine(local.date() - timedelta(days=local.time() < AT), AT, local.tzinfo)
    runs = CleanupRun.objects.filter(started_at__gte=last_night, as_of=None)
    return not (runs.exclude(finished_at=None).exists() or runs.filter(started_at__gt=now - RETRY_AFTER).exists())


def _recorded(as_of: date | None) -> Counts:
    previous = CleanupRun.objects.order_by("pk").last()
    record = CleanupRun.objects.create(as_of=as_of)
    try:
        record.removed = removed = _apply_rules(as_of, dry_run=False)
        # A run that was cut off may have deleted turns without getting to its rewrite.
        is_owed = "log turns" in removed and previous and not previous.finished_at
        _leave_no_bytes(rewrite=bool(removed.get("log turns") or is_owed))
        record.finished_at = timezone.now()
    except Exception as error:
        record.error = type(error).__name__
        raise
    finally:
        record.save()
    return removed


def _apply_rules(as_of: date | None, *, dry_run: bool) -> Counts:
    now = timezone.localtime(timezone=timezone.get_default_timezone())
    return (
        retention.idle_memory(datetime.combine(as_of, now.timetz()) if as_of else now, dry_run=dry_run)
        | retention.old_log(dry_run=dry_run)
        | retention.lost_guests(dry_run=dry_run)
        | retention.expired_credentials(dry_run=dry_run)
    )


def _leave_no_bytes(*, rewrite: bool) -> None:
    """Expired memory needs no rewrite, since the log holds the same text."""
    with locks.exclusive("erasure", wait=True):
        erasing.sweep(at_night=True)
    ledger.copy_missing()
    if rewrite:
        sqlite.rewrite()
    sqlite.empty_journal_patiently()
