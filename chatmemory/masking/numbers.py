"""Finds phone, registration, card and account numbers in folded text."""

import re
from collections.abc import Iterator

from chatmemory.masking.evidence import Number
from chatmemory.masking.kinds import Span
from chatmemory.masking.shapes import SHAPES

# Seven digits close together: the least that any shape needs.
_DENSE = re.compile(r"\d(?:[-. \n/_~,()]{0,4}+\d){6,}+")
_OPENING = re.compile(r"(?<![A-Za-z\d])[A-Z](?=[A-Z]\d\d)|[(+]|(?<!\d)\d")
_LONGEST_PREFIX = 14  # an IBAN's country, check digits and bank code
# Decimals or the tail of a longer number, unless its shape is unmistakable, as in the list item "1.010-…".
_TAIL = re.compile(r"(?<=\d[-.])(?!01\d-\d{3,4}-\d{4}|\d{6}-\d{7}|\d{4}(?:[- ]\d{4}){3}(?!-))\d")


def find_numbers(text: str, start: int, end: int) -> Iterator[Span]:
    """Reads from left to right, so that neighbouring numbers don't borrow each other's digits."""
    after_last = -1
    for run in _DENSE.finditer(text, start, end):
        for opening in _OPENING.finditer(text, max(start, run.start() - _LONGEST_PREFIX), run.end()):
            at = opening.start()
            if at < start or (at != after_last and _TAIL.match(text, at)):
                continue
            if span := _identify(text, at, end):
                yield span
                start, after_last = span.end, span.end + 1


def _identify(text: str, at: int, end: int) -> Span | None:
    for kind, pattern, evidence in SHAPES:
        if (match := pattern.match(text, at, end)) and (not evidence or evidence(Number(text, at, match.end()))):
            return Span(at, match.end(), kind)
    return None
