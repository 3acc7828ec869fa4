from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum


class Role(StrEnum):
    USER = "user"
    ASSISTANT = "assistant"
    SYSTEM = "system"
    TOOL = "tool"


@dataclass(frozen=True, slots=True)
class ToolCall:
    id: str
    name: str
    arguments: str  # JSON, as the model wrote it
    signature: str = ""  # Gemini wants its thought signature back with the call


@dataclass(frozen=True, slots=True)
class Message:
    role: Role
    content: str
    tool_calls: tuple[ToolCall, ...] = ()
    tool_call_id: str = ""
    turn_id: str = ""
    said_at: datetime | None = None
    sequence: int = 0  # set by the repository: rises within a conversation, and is never reused


def merged(messages: Iterable[Message]) -> list[Message]:
    """Joins neighbours from one speaker, since many model servers demand strict alternation."""
    result: list[Message] = []
    for message in messages:
        last = result[-1] if result else None
        if last and last.role == message.role != Role.TOOL and not last.tool_calls:
            result[-1] = replace(message, content=f"{last.content}\n{message.content}")
        else:
            result.append(message)
    return result
