"""Replaces personal identifiers by placeholders, and leaves every other character as typed."""

import re
from collections.abc import Iterator

from chatmemory.masking.emails import find_emails
from chatmemory.masking.folding import Folded
from chatmemory.masking.kinds import ALL, NEVER_STORED, Kind, Span
from chatmemory.masking.numbers import find_numbers

__all__ = ["ALL", "NEVER_STORED", "Kind", "mask"]

_WORTH_A_LOOK = re.compile(r"[\d@＠﹫]")
_SPELLED_OUT = ("공일공", "영일영", "골뱅이", " dot ", "[at]", "(at)")


def mask(text: str, kinds: frozenset[Kind] = ALL) -> str:
    """Returns `text` with the identifiers of those kinds replaced. Masking it again changes nothing."""
    # A placeholder is shorter than what it hides, which can bring a word like "account" within reach of a number.
    while _may_hold_any(text) and (masked := _mask_once(text, kinds)) != text:
        text = masked
    return text


def _may_hold_any(text: str) -> bool:
    return _WORTH_A_LOOK.search(text) is not None or any(map(text.__contains__, _SPELLED_OUT))


def _mask_once(text: str, kinds: frozenset[Kind]) -> str:
    folded = Folded(text)
    pieces, done = [], 0
    for span in _find(folded.text):
        if span.kind in kinds:
            start, end = folded.original(span.start, span.end)
            pieces += [text[done:start], span.kind.value]
            done = end
    return "".join(pieces) + text[done:]


def _find(text: str) -> Iterator[Span]:
    """Finds every kind, wanted or not, so that the digits of one are never mistaken for another."""
    done = 0
    for email in find_emails(text):
        yield from find_numbers(text, done, email.start)
        yield email
        done = email.end
    yield from find_numbers(text, done, len(text))
