"""Carries erasures out. Every step can be repeated, so a job that was cut off simply starts again."""

import logging
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from aifriends.players.models import Player
from aifriends.privacy import batches, ledger, registry, sqlite
from aifriends.privacy.erasure import close
from aifriends.privacy.models import Erasure
from chatlog.models import Conversation
from chatmemory.providers import get_provider

SLICE_SECONDS = 5  # then the next job has its turn, so that a huge one holds up no other
RETRY_AFTER = timedelta(seconds=15)

Stage = Erasure.Stage
logger = logging.getLogger(__name__)


def sweep(*, at_night: bool = False) -> None:
    """The caller holds the lock named "erasure". At night SQLite's file is rewritten whatever its size."""
    if at_night:
        _closed_conversations()
    while True:
        end = time.monotonic() + SLICE_SECONDS
        while (erasure := _next_due()) and time.monotonic() < end:
            _work_on(erasure)
        is_last = not _next_due()
        _finish(at_once=at_night and is_last)
        if is_last:
            return


def _closed_conversations() -> None:
    """The cleanup closes thousands at once. Together they take a fraction of the queries that they do job by job."""
    try:
        for _ in _conversations(Conversation.objects.filter(is_erased=True)):
            pass
    except Exception:
        logger.exception("Erasing in bulk failed, so each job takes its own.")


def _next_due() -> Erasure | None:
    return Erasure.objects.filter(stage=Stage.ROWS, due_at__lte=timezone.now()).order_by("due_at").first()


def _work_on(erasure: Erasure) -> None:
    end, pause = time.monotonic() + SLICE_SECONDS, timedelta()
    try:
        with suppress(OSError):  # a ledger that can't be written holds up the receipt, but not the deleting
            ledger.copy_new()
        if all(time.monotonic() < end for _ in _steps(erasure)):
            return
    except Exception:
        logger.exception("An erasure failed, and will be tried again.")
        pause = RETRY_AFTER
    Erasure.objects.filter(pk=erasure.pk).update(due_at=timezone.now() + pause)


def _steps(erasure: Erasure) -> Iterator[object]:
    """Deletes the subject's rows and cache entries, pausing after each short transaction."""
    assert erasure.subject_id
    if erasure.kind == Erasure.Kind.CONVERSATION:
        yield from _conversations(Conversation.objects.filter(pk=erasure.subject_id))
    else:
        while player := Player.objects.filter(pk=erasure.subject_id).first():
            yield from _player(player)
    get_provider().drop_cached_prompts()
    Erasure.objects.filter(pk=erasure.pk, stage=Stage.ROWS).update(stage=Stage.PAGES, subject_id=None)


def _conversations(conversations: QuerySet[Conversation]) -> Iterator[object]:
    while ids := list(conversations.values_list("pk", flat=True)[: batches.GROUP]):
        with batches.short_transaction():
            close(Conversation.objects.filter(pk__in=ids))  # a request in flight may have started another
        for holding in registry.OF_CONVERSATIONS:
            yield from holding.erase(ids)


def _player(player: Player) -> Iterator[object]:
    conversations = Conversation.objects.filter(player=player)
    yield from _conversations(conversations)
    for holding in registry.OF_PLAYERS:
        yield from holding.erase(player)
    with batches.short_transaction():
        list(Player.objects.select_for_update().filter(pk=player.pk).values("pk"))  # no new row can point at it now
        if not conversations.exists():
            list(registry.PROFILE.erase(player))


def _finish(*, at_once: bool) -> None:
    """Marks as done those whose bytes have left the files. All that are waiting share one rewrite."""
    if (waiting := _at(Stage.PAGES)) and (at_once or sqlite.may_rewrite_now()):
        sqlite.rewrite()
        _advance(waiting, stage=Stage.JOURNAL)
    if (waiting := _at(Stage.JOURNAL)) and sqlite.empty_journal():
        ledger.copy_new()
        _advance(waiting, stage=Stage.DONE, finished_at=timezone.now())


def _at(stage: Stage) -> list[UUID]:
    return list(Erasure.objects.filter(stage=stage).values_list("pk", flat=True))


def _advance(ids: list[UUID], **values: object) -> None:
    for group in batches.chunks(ids, batches.ROWS):
        Erasure.objects.filter(pk__in=group, finished_at=None).update(**values)
