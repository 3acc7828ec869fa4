"""Finds phone, registration, card and account numbers in folded text."""

import re
from collections.abc import Iterator

from chatmemory.masking.kinds import Span
from chatmemory.masking.shapes import SHAPES, Number

# Seven digits close together: the least that any shape needs.
_DENSE = re.compile(r"\d(?:[-. \n/_~,()]{0,4}+\d){6,}+")
# Not the middle of a longer number, nor the digits after a decimal point.
_START = re.compile(r"(?<![A-Za-z0-9])[A-Z]{2}\d\d|\(?\+ ?\(?\d|\(\d|(?<!\d)\d")
_LONGEST_PREFIX, _LONGEST_SUFFIX = 14, 30  # an IBAN has letters at either end


def find_numbers(text: str, start: int, end: int) -> Iterator[Span]:
    """Reads from left to right, so that neighbouring numbers don't borrow each other's digits."""
    for run in _DENSE.finditer(text, start, end):
        previous_end = -1
        for opening in _START.finditer(text, max(start, run.start() - _LONGEST_PREFIX), run.end()):
            at = opening.start()
            if at < start or (at > previous_end + 1 and _continues_a_number(text, at)):
                continue
            if span := _identify(text, at, end):
                yield span
                start = previous_end = span.end


def _continues_a_number(text: str, at: int) -> bool:
    return (
        at >= 2
        and text[at].isdigit()
        and text[at - 1] in "-."
        and text[at - 2].isdigit()
        and not _is_list_item(text, at)
    )


def _is_list_item(text: str, at: int) -> bool:
    """As in "1.010-…", where a mobile number follows an item's number."""
    return re.compile(r"01\d-\d{3,4}-\d{4}").match(text, at) is not None


def _identify(text: str, at: int, end: int) -> Span | None:
    for shape in SHAPES:
        if (match := shape.pattern.match(text, at, end)) and shape.accepts(Number(text, at, match.end())):
            return Span(at, match.end(), shape.kind)
    return None
