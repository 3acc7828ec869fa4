"""Lays a request out as messages that every model server accepts, within a size."""

import functools
from dataclasses import replace
from typing import Any

from pydantic import BaseModel

from chatmemory.blocklist import blocked_pattern, redact
from chatmemory.chat import ChatRequest
from chatmemory.messages import Message, Role, merged
from chatmemory.notes import note
from chatmemory.providers.base import Prompt

SYSTEM_SHARE = 0.75  # of a prompt at most, so that a huge persona leaves room for the conversation


def build_prompt(request: ChatRequest, max_bytes: int) -> Prompt:
    """One system message, the history in strict alternation, then one user message with the notes and the text."""
    request = _trimmed(request, max_bytes)
    history, notes = merged(request.history), list(request.notes)
    if history and history[0].role == Role.ASSISTANT and not history[0].tool_calls:
        notes.append(note("what you said before the messages above", history.pop(0).content))
    if history and history[-1].role == Role.USER:
        notes.append(note("the user's previous message, still unanswered", history.pop().content))
    messages = [Message(Role.SYSTEM, request.system)] if request.system else []
    messages += [*history, Message(Role.USER, "\n\n".join([*notes, request.text])), *request.steps]
    if blocked_pattern():  # an import or a persona may hold one, or the word was blocked after it was said
        messages = [replace(message, content=redact(message.content)) for message in messages]
    return Prompt(
        messages=tuple(messages),
        schema=strict_schema(request.schema) if request.schema else None,
        tools=tuple(tool.spec for tool in request.tools),
        max_tokens=request.max_tokens,
        background=request.background,
    )


def size(request: ChatRequest) -> int:
    """UTF-8 bytes, which track tokens across Korean and English far better than characters do."""
    messages = (message.content for message in (*request.history, *request.steps))
    return sum(len(text.encode()) for text in (request.system, request.text, *request.notes, *messages))


def _trimmed(request: ChatRequest, max_bytes: int) -> ChatRequest:
    """Gives up the oldest turns, then the notes, and only then parts of what remains."""
    if (share := max_bytes * SYSTEM_SHARE / max(1, len(request.system.encode()))) < 1:
        request = replace(request, system=_both_ends(request.system, share))
    excess = size(request) - max_bytes
    if excess <= 0:
        return request
    history, notes = list(request.history), list(request.notes)
    while history and (excess > 0 or history[0].role != Role.USER):
        excess -= len(history.pop(0).content.encode())
    while notes and excess > 0:
        excess -= len(notes.pop().encode())
    request = replace(request, history=tuple(history), notes=tuple(notes))
    if excess <= 0:
        return request
    share = max_bytes / (max_bytes + excess)
    return replace(
        request,
        system=_both_ends(request.system, share),
        text=_both_ends(request.text, share),
        steps=tuple(replace(step, content=_both_ends(step.content, share)) for step in request.steps),
    )


def _both_ends(text: str, share: float) -> str:
    """Cuts the middle out, since a system message ends with its rules and a user's message with its question."""
    half = max(1, int(len(text) * share / 2))
    return f"{text[:half]}…{text[-half:]}" if len(text) > 2 * half + 1 else text


@functools.cache
def strict_schema(model: type[BaseModel]) -> dict[str, Any]:
    """Every field required and no others allowed, as constrained decoding demands."""
    schema = model.model_json_schema()
    for part in (schema, *schema.get("$defs", {}).values()):
        if "properties" in part:
            part |= {"required": list(part["properties"]), "additionalProperties": False}
            for field in part["properties"].values():
                field.pop("default", None)
                field.pop("title", None)
    return schema
