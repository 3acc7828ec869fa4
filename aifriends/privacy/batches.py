"""Reads and deletes any number of rows in little memory, leaving the database to others in between."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from django.db import transaction
from django.db.models import QuerySet

from chatlog.models import Conversation
from chatmemory.batches import giving_way

T = TypeVar("T")
Row = dict[str, Any]

ROWS = 2000
GROUP = 200  # conversations that are handled together


def chunks(items: Sequence[T], size: int) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def pages(rows: "QuerySet[Any, Row]", key: str, size: int) -> Iterator[list[Row]]:
    """Short queries in the order of a unique key, since MySQL's driver reads a whole result at once."""
    rest = rows = rows.order_by(key)
    while page := list(rest[:size]):
        rest = rows.filter(**{f"{key}__gt": page[-1][key]})
        yield page
        if len(page) < size:
            return


@contextmanager
def short_transaction(conversation_ids: Sequence[Any] = ()) -> Iterator[None]:
    """Locks the conversations before any other row, as every writer does."""
    with giving_way(), transaction.atomic():
        list(Conversation.objects.select_for_update().filter(pk__in=conversation_ids).order_by("pk").values("pk"))
        yield


def delete(rows: QuerySet[Any]) -> Iterator[int]:
    """Yields the size of each batch once it is committed."""
    while ids := list(rows.order_by().values_list("pk", flat=True)[:ROWS]):
        with short_transaction():
            rows.filter(pk__in=ids).only("pk").delete()
        yield len(ids)
