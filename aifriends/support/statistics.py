"""Adds each finished turn to its day's totals, once, so that the dashboard never reads the log."""

import math
import time
from collections import defaultdict
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from itertools import takewhile
from typing import NamedTuple
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef, Subquery
from django.utils import timezone

from aifriends.support.models import DailyStats, RollupCursor
from chatlog.models import Conversation, Turn
from chatmemory.conf import options

BATCH = 5000
SETTLE = timedelta(seconds=30)  # MySQL may commit a lower id after a higher one
ABANDONED = timedelta(minutes=2)  # past the model's timeout
BUCKET_RATIO = 1.1

Histogram = dict[str, int]


class Row(NamedTuple):
    pk: int
    player_id: UUID
    created_at: datetime
    kind: str
    outcome: str
    crisis: bool
    prompt_tokens: int
    completion_tokens: int
    first_word_ms: int | None
    total_ms: int | None


def roll_up(seconds: float = math.inf) -> None:
    end = time.monotonic() + seconds
    while _roll_up_batch() and time.monotonic() < end:
        pass


def _roll_up_batch() -> bool:
    """Reads outside the transaction, which stays short. Of two workers with the same batch, one stores it."""
    after = RollupCursor.objects.get_or_create(pk=1)[0].turn_id
    # Not a join, which leaves MySQL free to start from the conversations and sort every later turn.
    player = Subquery(Conversation.objects.filter(pk=OuterRef("conversation_id")).values("player_id"))
    turns = Turn.objects.filter(pk__gt=after).annotate(player_id=player)
    fetched = turns.order_by("pk").values_list(*Row._fields)[:BATCH]
    now, zone = timezone.now(), timezone.get_default_timezone()
    rows = list(takewhile(lambda row: _is_final(row, now), map(Row._make, fetched)))
    if not rows:
        return False
    by_day: dict[date, list[Row]] = defaultdict(list)
    for row in rows:
        if row.kind in (Turn.Kind.CHAT, Turn.Kind.OPENER):
            by_day[row.created_at.astimezone(zone).date()].append(row)
    days = [_added(day, its_rows, after) for day, its_rows in by_day.items()]
    with transaction.atomic():
        if not RollupCursor.objects.filter(pk=1, turn_id=after).update(turn_id=rows[-1].pk):
            return False
        for stats in days:
            stats.save()
    return True


def _is_final(row: Row, now: datetime) -> bool:
    wait = timedelta(seconds=options().timeout) + ABANDONED if row.outcome == Turn.Outcome.PENDING else SETTLE
    return abs(now - row.created_at) > wait  # a date far ahead, from a wrong clock, must not hold up the rest


def _added(day: date, rows: list[Row], counted_through: int) -> DailyStats:
    stats = DailyStats.objects.filter(day=day).first() or DailyStats(day=day, first_turn_id=rows[0].pk)
    # An opener costs tokens, but nobody played it.
    stats.prompt_tokens += sum(row.prompt_tokens for row in rows)
    stats.completion_tokens += sum(row.completion_tokens for row in rows)
    played = [row for row in rows if row.kind == Turn.Kind.CHAT]
    players = {row.player_id for row in played}
    stats.players += len(players) - _already_counted(players, stats, counted_through)
    stats.turns += len(played)
    stats.failed += sum(row.outcome in (Turn.Outcome.FAILED, Turn.Outcome.PENDING) for row in played)
    stats.fallbacks += sum(row.outcome == Turn.Outcome.FALLBACK for row in played)
    stats.crises += sum(row.crisis for row in played)
    answered = [row for row in played if row.outcome == Turn.Outcome.OK]
    _tally(stats.first_word_ms, (row.first_word_ms for row in answered))
    _tally(stats.total_ms, (row.total_ms for row in answered))
    return stats


def _already_counted(players: set[UUID], stats: DailyStats, counted_through: int) -> int:
    """Asks the log, so that no list of a day's players has to be kept."""
    if not stats.turns:
        return 0
    start = datetime.combine(stats.day, datetime.min.time(), timezone.get_default_timezone())
    earlier = Turn.objects.filter(
        conversation=OuterRef("pk"),
        pk__range=(stats.first_turn_id, counted_through),
        kind=Turn.Kind.CHAT,
        created_at__gte=start,
        created_at__lt=start + timedelta(days=1),
    )
    # As an annotation, the subquery can't be turned into a join that reads all of the day's turns.
    conversations = Conversation.objects.filter(player__in=players).annotate(played=Exists(earlier))
    return len({player for player, played in conversations.values_list("player_id", "played") if played})


def _tally(histogram: Histogram, values: Iterable[int | None]) -> None:
    for value in values:
        if value is not None:
            bucket = str(round(BUCKET_RATIO ** round(math.log(max(value, 1), BUCKET_RATIO))))
            histogram[bucket] = histogram.get(bucket, 0) + 1


def percentile(histogram: Histogram, share: float) -> int | None:
    """Within about 5% of the exact value."""
    left = share * sum(histogram.values())
    for bucket in sorted(histogram, key=int):
        left -= histogram[bucket]
        if left <= 0:
            return int(bucket)
    return None


def last_days(count: int) -> list[DailyStats]:
    """Oldest first, up to today, with zeros for a day on which nobody played."""
    today = timezone.localdate(timezone=timezone.get_default_timezone())
    days = [today - timedelta(days=back) for back in reversed(range(count))]
    stored = {stats.day: stats for stats in DailyStats.objects.filter(day__gte=days[0])}
    return [stored.get(day) or DailyStats(day=day) for day in days]


def uncounted_since() -> datetime | None:
    """When the oldest turn that the totals lack was stored."""
    after = RollupCursor.objects.values_list("turn_id", flat=True).first() or 0
    return Turn.objects.filter(pk__gt=after).order_by("pk").values_list("created_at", flat=True).first()
