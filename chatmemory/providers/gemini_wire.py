"""Prompts as Gemini takes them, and its replies as a Provider gives them."""

import base64
import json
from itertools import groupby

from google.genai import types

from chatmemory.errors import UnusableReply
from chatmemory.messages import Message, Role, ToolCall
from chatmemory.providers import failures
from chatmemory.providers.base import Completion, Prompt
from chatmemory.providers.remote import REASONING_TOKENS
from chatmemory.providers.schemas import without_string_limits

FILTER_REASONS = ("SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII")
# Marks the ids made up for calls that came without one, which must not be sent back.
OWN_ID = "unnamed_"


def request_config(prompt: Prompt, *, official: bool) -> types.GenerateContentConfig:
    system = "\n".join(message.content for message in prompt.messages if message.role == Role.SYSTEM)
    functions = [
        types.FunctionDeclaration(
            name=tool.name, description=tool.description, parameters_json_schema=without_string_limits(tool.parameters)
        )
        for tool in prompt.tools
    ]
    return types.GenerateContentConfig(
        system_instruction=system or None,
        max_output_tokens=prompt.max_tokens + REASONING_TOKENS,
        response_mime_type="application/json" if prompt.schema else None,
        response_json_schema=without_string_limits(prompt.schema) if prompt.schema else None,
        tools=[types.Tool(function_declarations=functions)] if functions else None,
        automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
        automatic_continuation=False,
        store=False if official else None,  # overrides the project's request logging
    )


def request_contents(prompt: Prompt) -> list[types.ContentUnionDict]:
    """The results of one round of tool calls go into one content, as Gemini demands."""
    names: dict[str, str] = {}
    contents: list[types.ContentUnionDict] = []
    for role, messages in groupby(prompt.messages, lambda message: message.role):
        parts = []
        for message in messages:
            names |= {call.id: call.name for call in message.tool_calls}
            parts += _parts(message, names)
        if role != Role.SYSTEM:
            contents.append(types.Content(role="model" if role == Role.ASSISTANT else "user", parts=parts))
    return contents


def _parts(message: Message, names: dict[str, str]) -> list[types.Part]:
    if message.role == Role.TOOL:
        call_id = message.tool_call_id
        result = types.FunctionResponse(id=_given(call_id), name=names[call_id], response={"output": message.content})
        return [types.Part(function_response=result)]
    calls = [
        types.Part(
            function_call=types.FunctionCall(id=_given(call.id), name=call.name, args=json.loads(call.arguments)),
            thought_signature=base64.b64decode(call.signature) or None,
        )
        for call in message.tool_calls
    ]
    return [types.Part(text=message.content), *calls] if message.content or not calls else calls


def _given(call_id: str) -> str | None:
    return None if call_id.startswith(OWN_ID) else call_id


class StreamReader:
    def __init__(self) -> None:
        self._finish: types.FinishReason | None = None
        self._usage = (0, 0)
        self._calls: list[ToolCall] = []

    def feed(self, chunk: types.GenerateContentResponse) -> str:
        if chunk.prompt_feedback and chunk.prompt_feedback.block_reason:
            raise failures.refused()
        if usage := chunk.usage_metadata:
            written = (usage.candidates_token_count or 0) + (usage.thoughts_token_count or 0)
            self._usage = (usage.prompt_token_count or 0, written)
        if not chunk.candidates:
            return ""
        self._finish = chunk.candidates[0].finish_reason or self._finish
        if self._finish in FILTER_REASONS:
            raise failures.refused()
        parts = chunk.parts or []
        for part in parts:
            if call := part.function_call:
                call_id = call.id or f"{OWN_ID}{len(self._calls)}"
                arguments = json.dumps(call.args or {}, ensure_ascii=False)
                signature = base64.b64encode(part.thought_signature or b"").decode()
                self._calls.append(ToolCall(call_id, call.name or "", arguments, signature))
        return "".join(part.text for part in parts if part.text and not part.thought)

    def completion(self) -> Completion:
        if self._finish is None:
            raise failures.unfinished()
        if self._finish == types.FinishReason.MAX_TOKENS:
            raise failures.too_long()
        if self._finish != types.FinishReason.STOP:
            raise UnusableReply("The model gave up before the end of its reply.")
        return Completion(tuple(self._calls), *self._usage)
