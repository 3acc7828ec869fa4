"""Plays claimed turns in tasks of their own, so that a turn is stored even if its client has gone."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from contextlib import aclosing
from typing import Any, TypeVar

from django.utils import translation

from chatmemory.chat import Context, Delta, Outcome, Reply, Reset
from chatmemory.client import get_client
from chatmemory.errors import ModelError
from chatmemory.threads import in_thread
from soulmates.care import notices
from soulmates.errors import STORAGE_ERRORS, GameError, InternalError, StorageUnavailable, for_model_error
from soulmates.turns.job import Earlier, Job
from soulmates.turns.live import LiveTurn

T = TypeVar("T")

STORAGE_PAUSES = (0.1, 0.4, 1, 2, 4)  # rides out a dropped connection or a quick restart of the database
POLL_SECONDS = 0.25

logger = logging.getLogger(__name__)
_live: dict[str, LiveTurn] = {}
_tasks: set[asyncio.Task[None]] = set()


def start(job: Job, earlier: Earlier | None) -> LiveTurn:
    """Takes what `job.claim()` returned. A repeated request follows the first one's turn."""
    if earlier and earlier.live_id in _live:
        return _live[earlier.live_id]
    live = LiveTurn()
    _detach(_play_or_wait(job, earlier, live), live, job.language)
    return live


def follow(earlier: Earlier, look_again: Callable[[], Earlier], language: str) -> LiveTurn:
    """Picks up a turn that runs here, or waits for one that runs in another process to be stored."""

    async def wait(current: Earlier) -> None:
        while current.payload is None:
            await asyncio.sleep(POLL_SECONDS)
            current = await _blocking(language, look_again)
        live.finish(current.payload)

    if earlier.live_id in _live:
        return _live[earlier.live_id]
    live = LiveTurn()
    _detach(wait(earlier), live, language)
    return live


def running() -> int:
    return len(_live)


async def drain() -> None:
    while _tasks:
        await asyncio.wait(_tasks)


def _detach(work: Coroutine[Any, Any, None], live: LiveTurn, language: str) -> None:
    async def run() -> None:
        try:
            await work
        except Exception as error:
            with translation.override(language):
                live.end("error", _explain(error).as_dict() | {"notices": []})

    task = asyncio.create_task(run())
    _tasks.add(task)
    task.add_done_callback(_tasks.discard)


async def _play_or_wait(job: Job, earlier: Earlier | None, live: LiveTurn) -> None:
    while earlier and earlier.payload is None:
        await asyncio.sleep(POLL_SECONDS)
        earlier = await _blocking(job.language, job.claim)  # succeeds if the first one failed or crashed
    if earlier and earlier.payload:
        live.finish(earlier.payload)
        return
    _live[job.live_id] = live
    try:
        reply = await _ask(job, live)
        live.finish(await _patiently(job.language, lambda: job.commit(reply)))
    except Exception as error:
        await _fail(job, live, error)
    finally:
        del _live[job.live_id]


async def _ask(job: Job, live: LiveTurn) -> Reply:
    if job.screening and await job.screening.verdict():
        await _blocking(job.language, job.expect_crisis)
        if get_client().provider.demo:  # it garbles such a reply into something cruel
            job.context = Context(error="the demo model is not asked in a crisis")  # nor given what was loaded
            return Reply(job.request.fallback_text, Outcome.FALLBACK)
    async with aclosing(get_client().stream(job.request)) as events:
        async for event in events:
            if isinstance(event, Delta):
                live.add(event.text)
            elif isinstance(event, Reset):
                live.reset()
            else:
                reply = event
    return reply


async def _fail(job: Job, live: LiveTurn, error: Exception) -> None:
    with translation.override(job.language):
        answer = _explain(error).as_dict() | {"notices": notices.describe(job.notice_kinds())}
    reason = f"{type(error).__name__}: {error}" if isinstance(error, ModelError) else type(error).__name__
    try:
        await _patiently(job.language, lambda: job.fail(reason))
    except STORAGE_ERRORS:
        logger.exception("a failed turn holds its conversation until its lease runs out")
    finally:
        live.end("error", answer)


def _explain(error: Exception) -> GameError:
    if isinstance(error, GameError):
        return error
    if isinstance(error, ModelError):
        logger.warning("the model failed: %s: %s", type(error).__name__, error)
        return for_model_error(error)
    logger.error("a turn failed", exc_info=error)
    return StorageUnavailable() if isinstance(error, STORAGE_ERRORS) else InternalError()


async def _patiently(language: str, work: Callable[[], T]) -> T:
    for pause in STORAGE_PAUSES:
        try:
            return await _blocking(language, work)
        except STORAGE_ERRORS:
            await asyncio.sleep(pause)
    return await _blocking(language, work)


async def _blocking(language: str, work: Callable[[], T]) -> T:
    return await in_thread(translation.override(language)(work))
