"""Brings in and takes out whole chat histories."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import chain, dropwhile, filterfalse
from typing import IO
from uuid import UUID
from zoneinfo import ZoneInfo

from django.core.cache import cache
from django.utils import timezone
from redis import RedisError

from chatlog import leases, reading
from chatlog.models import ChatLog, Conversation, Turn
from chatmemory import forgetting, rows
from chatmemory.blocklist import redact
from chatmemory.masking import NEVER_STORED, mask
from soulmates import memories, persona
from soulmates.errors import lease_errors
from soulmates.formats.dates import in_zone
from soulmates.formats.history import Line, read_history, write_history
from soulmates.models import Soulmate

BATCH = 250  # turns in one transaction, so that other players' turns get the database in between
MAX_ZONES = 8  # each costs a look-up for every line


@lease_errors()
def import_history(soulmate: Soulmate, file: IO[bytes]) -> int:
    """Adds the lines that the log lacks, so sending a file again only finishes an import that was cut off."""
    zone = soulmate.player.zone
    in_file = read_history(file, zone)
    with leases.holding(soulmate.conversation_id) as lease:
        conversation = Conversation.objects.filter(pk=soulmate.conversation_id)
        zones: list[str] = conversation.values_list("import_zones", flat=True).first() or []
        lines = list(_unseen(soulmate, in_file, zones))
        if zone.key not in zones and any(line.wall_clock for line in lines):
            conversation.update(import_zones=[*zones, zone.key][-MAX_ZONES:])
        turns, done = _as_turns(lines), 0
        try:
            for start in range(0, len(turns), BATCH):
                _report(soulmate, done, len(lines))
                batch = list(chain.from_iterable(turns[start : start + BATCH]))
                with lease.batch():
                    if batch[0] is in_file[0]:  # otherwise the file only continues the log
                        _withdraw_greeting(soulmate)
                    store(soulmate, batch, Turn.Kind.IMPORT)
                done += len(batch)
        finally:
            _report(soulmate, 0, 0)
    return len(lines)


def _withdraw_greeting(soulmate: Soulmate) -> None:
    """A history has its own beginning, so a greeting that nobody has answered gives way to it."""
    turns = list(reading.shown_turns(soulmate.conversation_id)[:2])
    if [turn.kind for turn in turns] == [Turn.Kind.GREETING]:
        Turn.objects.filter(pk=turns[0].pk).update(undone=True)
        forgetting.forget_turns(soulmate.memory_id, [str(turns[0].pk)])


def _report(soulmate: Soulmate, done: int, total: int) -> None:
    with suppress(RedisError):  # no reason to stop an import
        cache.set(progress_key(soulmate.conversation_id), {"done": done, "total": total}, 60 if total else 0)


def progress(soulmate: Soulmate) -> dict[str, int]:
    state: dict[str, int] = cache.get(progress_key(soulmate.conversation_id), {"done": 0, "total": 0})
    return state


def export_history(soulmate: Soulmate) -> Iterator[bytes]:
    logs = reading.in_batches(reading.shown_logs(soulmate.conversation_id))
    lines = (Line(row.speaker == ChatLog.Speaker.USER, row.message, row.created_at) for row in logs)
    return write_history(lines, user_name=persona.address(soulmate.player), character_name=soulmate.name)


def store(soulmate: Soulmate, lines: Sequence[Line], kind: Turn.Kind) -> None:
    """Writes finished turns to log and memory. The caller holds the conversation's lock."""
    conversation_id, turns, now = soulmate.conversation_id, _as_turns(lines), timezone.now()
    fields = {"kind": kind, "outcome": Turn.Outcome.OK, "affection_before": soulmate.affection_score}
    rows.insert_all([Turn(conversation_id=conversation_id, **fields)] * len(turns))
    newest_first = Turn.objects.filter(conversation_id=conversation_id).order_by("-pk")  # a bulk insert returns no ids
    turn_ids = sorted(newest_first.values_list("pk", flat=True)[: len(turns)])
    logs = [
        ChatLog(
            conversation_id=conversation_id,
            turn_id=turn_id,
            speaker=ChatLog.Speaker.USER if line.is_user else ChatLog.Speaker.AI,
            message=_as_logged(line),
            created_at=line.said_at or now,
        )
        for turn_id, turn in zip(turn_ids, turns, strict=True)
        for line in turn
    ]
    rows.insert_all(logs)
    memories.remember(soulmate.memory_id, logs)


def _as_turns(lines: Sequence[Line]) -> list[list[Line]]:
    """A reply joins the message just before it; any other line starts a turn."""
    turns: list[list[Line]] = []
    for line in lines:
        if turns and turns[-1][-1].is_user and not line.is_user:
            turns[-1].append(line)
        else:
            turns.append([line])
    return turns


def _as_logged(line: Line) -> str:
    return mask(line.text if line.is_user else redact(line.text), NEVER_STORED)


def _unseen(soulmate: Soulmate, lines: list[Line], zones: list[str]) -> Iterator[Line]:
    """Counts rather than looks up, because saying the same thing three times is three messages.

    Without dates, equal words prove little: only the start of the file can be known, and only from an import.
    """
    dated, earlier_zones = bool(lines and lines[0].said_at), [ZoneInfo(name) for name in zones]

    def take(line: Line) -> bool:
        if not stored:
            return False
        earlier = [in_zone(line.wall_clock, zone) for zone in earlier_zones] if line.wall_clock else []
        moments = [*earlier, line.said_at]
        # Masking costs more than all the rest, and changes few lines.
        return take_as(line.is_user, line.text, moments) or take_as(line.is_user, _as_logged(line), moments)

    def take_as(is_user: bool, text: str, moments: list[datetime | None]) -> bool:
        for moment in moments:
            if stored[key := hash((is_user, text, moment))]:
                stored[key] -= 1
                return True
        return False

    logs = ChatLog.objects.filter(conversation_id=soulmate.conversation_id)
    values = logs.values_list("pk", "turn_id", "speaker", "message", "created_at", named=True)
    said: Iterator[tuple[int, str, str, datetime | None]] = (row[1:] for row in reading.in_batches(values))
    if not dated:
        imported = set(soulmate.conversation.turns.filter(kind=Turn.Kind.IMPORT).values_list("pk", flat=True))
        said = ((turn_id, speaker, text, None) for turn_id, speaker, text, _ in said if turn_id in imported)
    stored = Counter(hash((speaker == ChatLog.Speaker.USER, text, moment)) for _, speaker, text, moment in said)
    return filterfalse(take, lines) if dated else dropwhile(take, lines)


def progress_key(conversation_id: UUID) -> str:
    return f"import:{conversation_id}"
