"""One page of a conversation as staff see it: every turn, also those that its player no longer sees."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from uuid import UUID

from django.db.models import Prefetch, Q, QuerySet
from django.utils import timezone

from chatlog.models import ChatLog, Turn

SIZE = 25
AFTER_FOCUS = 5  # turns that follow the one that a link points at
MARKED = ~Q(outcome=Turn.Outcome.OK) | Q(undone=True) | Q(forgotten=True) | Q(report__isnull=False)


@dataclass(frozen=True)
class Filters:
    text: str = ""
    since: date | None = None
    until: date | None = None
    marked: bool = False

    def __bool__(self) -> bool:
        return any((self.text, self.since, self.until, self.marked))


@dataclass(frozen=True)
class Page:
    turns: list[Turn]  # oldest first
    has_older: bool
    has_newer: bool


def page(
    conversation_id: UUID,
    filters: Filters,
    *,
    before: int | None = None,
    after: int | None = None,
    around: int | None = None,
) -> Page:
    """The newest turns, unless a turn id says where to look."""
    if around is not None:
        newer = _ids(conversation_id, filters, AFTER_FOCUS + 1, after=around)
        older = _ids(conversation_id, filters, SIZE - AFTER_FOCUS + 1, before=around + 1)
        ids = older[: SIZE - AFTER_FOCUS] + newer[:AFTER_FOCUS]
        has_older, has_newer = len(older) > SIZE - AFTER_FOCUS, len(newer) > AFTER_FOCUS
    else:
        found = _ids(conversation_id, filters, SIZE + 1, before=before, after=after)
        ids, more = found[:SIZE], len(found) > SIZE
        has_older, has_newer = (more, before is not None) if after is None else (after > 0, more)
    return Page(list(with_messages(ids)), has_older, has_newer)


def with_messages(turn_ids: list[int]) -> QuerySet[Turn]:
    turns = Turn.objects.filter(pk__in=turn_ids).select_related("report").order_by("pk")
    return turns.prefetch_related(Prefetch("logs", ChatLog.objects.order_by("pk"), to_attr="messages"))


def _ids(
    conversation_id: UUID, filters: Filters, count: int, *, before: int | None = None, after: int | None = None
) -> list[int]:
    """The nearest matching turns, nearest first."""
    order = "-pk" if after is None else "pk"
    turns = Turn.objects.filter(conversation_id=conversation_id)
    if not (filters.text or filters.since or filters.until):
        turns = turns.filter(_beyond("pk", before, after), MARKED if filters.marked else Q())
        return list(turns.order_by(order).values_list("pk", flat=True)[:count])
    rows = ChatLog.objects.filter(_beyond("turn_id", before, after), _said(filters), conversation_id=conversation_id)
    if filters.marked:
        rows = rows.filter(turn__in=turns.filter(MARKED))
    # A turn has at most two messages.
    return list(dict.fromkeys(rows.order_by(order).values_list("turn_id", flat=True)[: 2 * count]))[:count]


def _beyond(field: str, before: int | None, after: int | None) -> Q:
    if after is not None:
        return Q((f"{field}__gt", after))
    return Q() if before is None else Q((f"{field}__lt", before))


def _said(filters: Filters) -> Q:
    condition = Q(message__icontains=filters.text) if filters.text else Q()
    if filters.since:
        condition &= Q(created_at__gte=_midnight(filters.since))
    if filters.until:
        condition &= Q(created_at__lt=_midnight(filters.until + timedelta(days=1)))
    return condition


def _midnight(day: date) -> datetime:
    return datetime.combine(day, time.min, timezone.get_current_timezone())
