"""The log as its player sees it: without running, failed and undone turns."""

from collections.abc import Iterator
from typing import Any, TypeVar
from uuid import UUID

from django.db.models import OuterRef, QuerySet, Subquery

from chatlog.models import ChatLog, Turn

Row = TypeVar("Row", bound=Any)  # a ChatLog, or named values that include its `pk`

BATCH = 1000


def shown_turns(conversation_id: UUID) -> QuerySet[Turn]:
    return Turn.objects.filter(conversation_id=conversation_id, outcome__in=Turn.SHOWN, undone=False).order_by("pk")


def shown_logs(conversation_id: UUID, **of_turn: object) -> QuerySet[ChatLog]:
    # A scalar subquery, because given a join MySQL scans every turn and sorts, instead of walking the index.
    turn = Turn.objects.filter(pk=OuterRef("turn_id"), undone=False, **of_turn)
    rows = ChatLog.objects.filter(conversation_id=conversation_id).alias(outcome=Subquery(turn.values("outcome")))
    return rows.filter(outcome__in=Turn.SHOWN).order_by("pk")


def memorable_logs(conversation_id: UUID) -> QuerySet[ChatLog]:
    """The rows that may reach a model."""
    return shown_logs(conversation_id, outcome=Turn.Outcome.OK, forgotten=False)


def page(
    conversation_id: UUID, *, size: int = 50, before: int | None = None, after: int | None = None, search: str = ""
) -> tuple[list[ChatLog], bool]:
    """The newest `size` rows, or with `after` the next ones, oldest first; and whether more lie beyond them."""
    rows = shown_logs(conversation_id).prefetch_related("turn")
    if search:
        rows = rows.filter(message__icontains=search)
    if before is not None:
        rows = rows.filter(pk__lt=before)
    rows = rows.reverse() if after is None else rows.filter(pk__gt=after)
    found = list(rows[: size + 1])
    return sorted(found[:size], key=lambda row: row.pk), len(found) > size


def in_batches(rows: "QuerySet[ChatLog, Row]") -> Iterator[Row]:
    """Short queries by id, so that a long log needs neither much memory nor an open cursor."""
    after = 0
    while batch := list(rows.filter(pk__gt=after).order_by("pk")[:BATCH]):
        yield from batch
        after = batch[-1].pk


def running(conversation_id: UUID) -> Turn | None:
    newest = Turn.objects.filter(conversation_id=conversation_id).order_by("pk").last()
    return newest if newest and newest.outcome == Turn.Outcome.PENDING else None


def texts(turn: Turn) -> dict[str, str]:
    """The turn's messages by speaker."""
    return dict(turn.logs.values_list("speaker", "message"))
