"""The one interface that every model provider implements."""

from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator
from dataclasses import dataclass
from typing import Any

from chatmemory.messages import Message, ToolCall


@dataclass(frozen=True, slots=True)
class ToolSpec:
    name: str
    description: str
    parameters: dict[str, Any]  # JSON schema


@dataclass(frozen=True, slots=True)
class Prompt:
    messages: tuple[Message, ...]  # an optional system message, then user and assistant in turn
    schema: dict[str, Any] | None = None  # strict JSON schema of the reply
    tools: tuple[ToolSpec, ...] = ()
    max_tokens: int = 1024
    background: bool = False  # nobody is waiting, so it gives way to calls that somebody waits for


@dataclass(frozen=True, slots=True)
class Completion:
    """The last item of a stream that ended well."""

    tool_calls: tuple[ToolCall, ...] = ()
    prompt_tokens: int = 0
    completion_tokens: int = 0


class Provider(ABC):
    """Cheap to construct, and usable from several threads, each with its own event loop."""

    model: str
    context_tokens: int = 128_000  # prompt and reply together
    tools_with_schema: bool = True  # can be offered tools in a call that has a reply schema
    slow_prefill: bool = False  # a changed prefix costs seconds, so the window should move in blocks
    demo: bool = False  # too weak to be trusted with summaries; known after `prepare`
    concurrency: int = 0  # calls that it can serve at once; 0 when that is not known

    def prepare(self) -> None:  # noqa: B027
        """Blocks until calls can be served, or raises ModelError. Safe to call again."""

    @abstractmethod
    def stream(self, prompt: Prompt) -> AsyncGenerator[str | Completion]:
        """Yields pieces of the reply's raw text, then one Completion. Raises only ModelError, and never retries."""

    def drop_cached_prompts(self) -> None:  # noqa: B027
        """For an erasure: empties whatever this process's model has kept of anyone's prompts."""

    async def aclose(self) -> None:  # noqa: B027
        """Closes the connections that belong to the running event loop."""
