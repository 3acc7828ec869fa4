"""The Chat Completions format, as plain dictionaries: the SDK's typed models cost more than the rest of a turn."""

import json
from typing import Any

import jiter

from chatmemory.messages import Message, ToolCall
from chatmemory.providers import failures
from chatmemory.providers.base import Completion, Prompt, ToolSpec

MAX_EVENT_BYTES = 1 << 20


def request_body(prompt: Prompt, model: str) -> dict[str, Any]:
    body: dict[str, Any] = {
        "model": model,
        "messages": [_message(message) for message in prompt.messages],
        "stream": True,
        "stream_options": {"include_usage": True},
    }
    if prompt.schema:
        shape = {"name": "reply", "strict": True, "schema": prompt.schema}
        body["response_format"] = {"type": "json_schema", "json_schema": shape}
    if prompt.tools:
        body["tools"] = [_tool(tool) for tool in prompt.tools]
    return body


def _message(message: Message) -> dict[str, Any]:
    result: dict[str, Any] = {"role": message.role.value, "content": message.content}
    if message.tool_call_id:
        result["tool_call_id"] = message.tool_call_id
    if message.tool_calls:
        result["tool_calls"] = [
            {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
            for call in message.tool_calls
        ]
    return result


def _tool(tool: ToolSpec) -> dict[str, Any]:
    function = {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
    return {"type": "function", "function": function}


class StreamReader:
    """Reads one streamed reply. It splits bytes, since text would also split at U+2028 and U+0085."""

    __slots__ = ("_calls", "_finish", "_rest", "_usage")

    def __init__(self) -> None:
        self._rest = b""
        self._finish = ""
        self._usage = (0, 0)
        self._calls: dict[int, ToolCall] = {}

    def feed(self, data: bytes) -> str:
        """The reply's text in the events that `data` completes."""
        *lines, self._rest = (self._rest + data).split(b"\n")
        if len(self._rest) > MAX_EVENT_BYTES:
            raise failures.malformed()
        text = ""
        try:
            for line in lines:
                if line.startswith(b"data:") and (payload := line[5:].strip()) not in (b"", b"[DONE]"):
                    text += self._read(jiter.from_json(payload, cache_mode="keys"))
        except (ValueError, TypeError, AttributeError, LookupError):
            raise failures.malformed() from None
        return text

    def completion(self) -> Completion:
        if self._finish == "length":
            raise failures.too_long()
        if self._finish in ("", "error", "abort"):
            raise failures.unfinished()
        calls = (ToolCall(call.id, call.name, call.arguments or "{}") for call in self._calls.values())
        return Completion(tuple(calls), *self._usage)

    def _read(self, event: dict[str, Any]) -> str:
        if error := event.get("error"):
            code = error.get("code")
            raise failures.from_status(code if isinstance(code, int) else 500, json.dumps(error))
        if usage := event.get("usage"):
            self._usage = (int(usage.get("prompt_tokens") or 0), int(usage.get("completion_tokens") or 0))
        if not event.get("choices"):
            return ""
        choice = event["choices"][0]
        delta = choice.get("delta") or {}
        self._finish = choice.get("finish_reason") or self._finish
        if delta.get("refusal") or self._finish == "content_filter":
            raise failures.refused()
        for piece in delta.get("tool_calls") or ():
            self._add_to_call(piece)
        return delta.get("content") or ""

    def _add_to_call(self, piece: dict[str, Any]) -> None:
        index = piece.get("index", len(self._calls))
        function = piece.get("function") or {}
        call = self._calls.get(index) or ToolCall(piece.get("id") or f"call_{index}", "", "")
        arguments = call.arguments + (function.get("arguments") or "")
        self._calls[index] = ToolCall(call.id, call.name or function.get("name") or "", arguments)
