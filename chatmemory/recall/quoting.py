"""Fits ranked messages into the budget, and writes them out with their dates and speakers."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from chatmemory.chat import ChatRequest
from chatmemory.messages import Message, Role
from chatmemory.recall import words
from chatmemory.recall.snapshot import Snapshot

DATE_LINE = len("2026-01-31\n")
ELLIPSIS = "…"


def choose(snapshot: Snapshot, ranked: NDArray[np.intp], request: ChatRequest, budget: int, room: int) -> list[int]:
    """The positions of the best messages whose text fits `budget`, and whose lines fit `room`."""
    columns = (snapshot.traits[name][ranked].tolist() for name in ("length", "said_at", "by_user", "checksum"))
    chosen, days, seen, left = [], set(), set(), budget
    for position, length, said_at, by_user, checksum in zip(ranked.tolist(), *columns, strict=True):
        size = length if length <= budget else budget // 2
        if not 0 < size <= left or (by_user, checksum) in seen:
            continue
        day = datetime.fromtimestamp(said_at, request.time_zone).date()
        line = len(_label(by_user, request)) + size + 1 + (0 if day in days else DATE_LINE)
        if line <= room:
            chosen.append(position)
            days.add(day)
            seen.add((by_user, checksum))
            left, room = left - size, room - line
    return chosen


def shortened(message: Message, terms: Sequence[int], budget: int) -> Message:
    """Of a message that is longer than the budget, the half budget that best matches the terms."""
    if len(message.content) <= budget:
        return message
    text, size, wanted = message.content, max(1, budget // 2 - 2 * len(ELLIPSIS)), set(terms)
    step = max(1, size // 4)
    # Each piece overlaps the next, so that no word is cut in both.
    hits = [
        wanted.intersection(words.terms(words.split(text[at : at + step + 20]))) for at in range(0, len(text), step)
    ]
    best = max(range(len(hits)), key=lambda at: (len(set().union(*hits[max(0, at - 1) : at + 2])), len(hits[at])))
    start = min(max(0, (best - 1) * step), len(text) - size)
    excerpt = ELLIPSIS * (start > 0) + text[start : start + size] + ELLIPSIS * (start + size < len(text))
    return replace(message, content=excerpt)


def quote(messages: Sequence[Message], request: ChatRequest) -> str:
    days: dict[str, list[str]] = {}
    for message in messages:
        day = message.said_at.astimezone(request.time_zone).date().isoformat() if message.said_at else ""
        days.setdefault(day, []).append(_label(message.role == Role.USER, request) + message.content)
    return "\n".join(line for day in sorted(days) for line in (day, *days[day]))


def _label(by_user: bool, request: ChatRequest) -> str:
    return f"{request.user_name if by_user else request.assistant_name}: "
