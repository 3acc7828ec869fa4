"""What the index keeps of one message: a few numbers, and the hashes of its terms."""

import re
import zlib
from typing import Any, NamedTuple

import numpy as np

from chatmemory import rows
from chatmemory.messages import Role
from chatmemory.models import StoredMessage
from chatmemory.recall import grammar, words

TRAITS = np.dtype(
    [
        ("id", "<i8"),
        ("said_at", "<i8"),
        ("sequence", "<u4"),
        ("checksum", "<u4"),
        ("length", "<i4"),
        ("terms", "<i4"),
        ("by_user", "?"),
        ("asks", "?"),
        ("tells_time", "?"),
        ("of_self", "?"),
        ("specifics", "u1"),
    ]
)
TERM = np.dtype("<u4")
LAST_SEQUENCE = 2**31 - 1

# A number, a quotation, or a capital within a sentence that is not somebody being addressed.
_SPECIFIC = re.compile(r'\d+|["“]\w|(?<=[a-z] )(?<!Hey )(?<!Hi )(?<!hanks )[A-Z][a-z]')


class Entry(NamedTuple):
    traits: bytes
    terms: bytes


def spoken_text(message: StoredMessage) -> str:
    """Instructions and tool results are never recalled."""
    return message.content if message.role in (Role.USER, Role.ASSISTANT) else ""


def entry(message: StoredMessage) -> Entry:
    text = spoken_text(message)
    split = words.split(text)
    terms = words.terms(split)
    traits = (
        message.pk,
        int(message.said_at.timestamp()),
        message.sequence,
        zlib.crc32(text.encode()),
        len(text),
        len(terms),
        message.role == Role.USER,
        text.rstrip().endswith(("?", "？")),
        not grammar.TIME_WORDS.isdisjoint(split),
        not grammar.FIRST_PERSON.isdisjoint(split),
        min(255, len(_SPECIFIC.findall(text))),
    )
    return Entry(np.array(traits, TRAITS).tobytes(), np.array(terms, TERM).tobytes())


def span(conversation_id: str, after: int, through: int) -> dict[str, Any]:
    """The condition for a stretch of a conversation's messages, or of its index."""
    return {"conversation_id": conversation_id, "sequence__gt": after, "sequence__lte": through}


def slice_after(
    conversation_id: str, after: int, through: int = LAST_SEQUENCE, *, count: int = 1000, chars: int = 200_000
) -> tuple[list[StoredMessage], bool]:
    """The next messages, as many as make a short piece of work, and whether more follow."""
    found = rows.select(StoredMessage, order="sequence", limit=count + 1, **span(conversation_id, after, through))
    messages: list[StoredMessage] = []
    for message in found:
        if len(messages) == count or chars <= 0:
            return messages, True
        messages.append(message)
        chars -= len(message.content)
    return messages, False
