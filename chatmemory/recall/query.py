"""What a message asks recall to look for."""

from dataclasses import dataclass

from chatmemory.chat import ChatRequest
from chatmemory.recall import words


@dataclass(frozen=True)
class Query:
    text: str
    terms: list[int]


def understand(text: str, request: ChatRequest) -> Query | None:
    """None for small talk."""
    terms = words.terms(words.split(text))
    return Query(text, terms) if terms else None
