"""What travels through the advisor chain: a request going in, and events coming out."""

import math
import sys
import uuid
from collections.abc import AsyncGenerator, Callable
from dataclasses import dataclass, field, replace
from datetime import UTC, tzinfo
from enum import StrEnum
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from chatmemory.messages import Message, ToolCall

if TYPE_CHECKING:
    from chatmemory.tools import Tool


class Outcome(StrEnum):
    OK = "ok"
    FALLBACK = "fallback"
    BLOCKED = "blocked"


@dataclass(slots=True)
class Context:
    """What the advisors of one call share, and the caller reads afterwards."""

    window_start: int | None = None  # sequence of the window's oldest message; None when the window is empty
    recalled: list[Message] = field(default_factory=list)
    fact_ids: list[int] = field(default_factory=list)
    used_summary: bool = False
    masked: bool = False
    preloaded: "tuple[ChatRequest, ChatRequest] | None" = None  # before and after loading
    staged: list[Message] = field(default_factory=list)  # for a caller that commits the turn itself
    model: str = ""
    deadline: float = math.inf  # on time.monotonic(), for the whole reply
    calls: int = 0
    failures: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    first_word_ms: int | None = None
    total_ms: int = 0
    error: str = ""  # why the outcome is not ok
    extra: dict[str, Any] = field(default_factory=dict)  # free for other advisors


@dataclass(frozen=True, slots=True, kw_only=True)
class ChatRequest:
    conversation_id: str
    text: str
    system: str = ""
    notes: tuple[str, ...] = ()  # blocks of data that precede the text in the last message
    history: tuple[Message, ...] = ()
    steps: tuple[Message, ...] = ()  # this turn's tool calls and their results
    schema: type[BaseModel] | None = None  # its first field, when a string, is the text that streams
    tools: tuple["Tool", ...] = ()
    max_tokens: int = 1024
    max_extra_chars: int = sys.maxsize  # of the system message and the notes together
    turn_id: str = field(default_factory=lambda: uuid.uuid4().hex)
    replaces_turn: str = ""  # a stored turn that the model must not see, because this one replaces it
    user_name: str = "User"
    assistant_name: str = "Assistant"
    time_zone: tzinfo = UTC
    fallback_text: str = "Sorry, I lost my train of thought. Could you say that again?"
    blocked_text: str = "I can't talk about that."
    ephemeral: bool = False  # remembered in the cache alone, with no long-term memory
    stage: bool = False  # leave the turn in `context.staged` instead of saving it
    background: bool = False
    context: Context = field(default_factory=Context)

    def __post_init__(self) -> None:
        if not self.conversation_id:
            raise ValueError("conversation_id is required: there is no default conversation")

    @property
    def room(self) -> int:
        """Characters left for another note."""
        return self.max_extra_chars - len(self.system) - sum(len(note) + 2 for note in self.notes) - 2

    def with_note(self, note: str) -> "ChatRequest":
        return replace(self, notes=(*self.notes, note))


@dataclass(frozen=True, slots=True)
class Delta:
    text: str


@dataclass(frozen=True, slots=True)
class Reset:
    """Drop the text so far."""


@dataclass(frozen=True, slots=True)
class Reply:
    """The last event of a stream."""

    text: str
    outcome: Outcome = Outcome.OK
    parsed: BaseModel | None = None
    tool_calls: tuple[ToolCall, ...] = ()


Event = Delta | Reset | Reply
Stream = AsyncGenerator[Event]
Next = Callable[[ChatRequest], Stream]
