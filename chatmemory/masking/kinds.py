"""What can be masked."""

from enum import StrEnum
from typing import NamedTuple


class Kind(StrEnum):
    """A kind of identifier. Its value is the placeholder that stands in for it."""

    PHONE = "[PHONE]"
    EMAIL = "[EMAIL]"
    REGISTRATION = "[ID_NUMBER]"
    CARD = "[CARD]"
    ACCOUNT = "[ACCOUNT]"


class Span(NamedTuple):
    start: int
    end: int
    kind: Kind


ALL = frozenset(Kind)
NEVER_STORED = frozenset({Kind.REGISTRATION, Kind.CARD})
