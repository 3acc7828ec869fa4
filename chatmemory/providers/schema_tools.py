"""Tool calls for llama.cpp, which drops its tools when it is given a schema: a call becomes one shape of the reply."""

import json
import re
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace

from chatmemory.errors import UnusableReply
from chatmemory.messages import Message, Role, ToolCall, merged
from chatmemory.notes import note
from chatmemory.providers.base import Completion, Prompt, ToolSpec
from chatmemory.providers.schemas import Schema

FIRST_KEY = re.compile(r'\s*\{\s*"([^"]*)"')
CALL_KEY = "callTool"
INSTRUCTION = (
    f'When you need one of these tools, answer {{"{CALL_KEY}": NAME, "arguments": {{...}}}} in place of a reply, '
    "and you will be given its result."
)


def tools_in_schema(prompt: Prompt) -> Prompt:
    """The same prompt with no tools and no tool messages. It must have a schema."""
    assert prompt.schema
    schema, messages = prompt.schema, [_as_text(message) for message in prompt.messages]
    if prompt.tools:
        shapes = [schema, *map(_call_shape, prompt.tools)]
        parts = [schema, *(tool.parameters for tool in prompt.tools)]
        definitions = {name: value for part in parts for name, value in part.get("$defs", {}).items()}
        schema = {"anyOf": shapes, "$defs": definitions}
        guide = Message(Role.SYSTEM, "\n".join([INSTRUCTION, *map(_description, prompt.tools)]))
        messages.insert(1 if messages[0].role == Role.SYSTEM else 0, guide)
    return replace(prompt, messages=tuple(merged(messages)), schema=schema, tools=())


async def calls_from_text(stream: AsyncGenerator[str | Completion]) -> AsyncGenerator[str | Completion]:
    """Holds the text back until its first key shows whether it is a reply or a call."""
    held, replying = "", False
    async with aclosing(stream):
        async for item in stream:
            if replying:
                yield item
            elif isinstance(item, Completion):
                yield replace(item, tool_calls=(_parsed_call(held, f"call_{item.prompt_tokens}"),))
            elif (key := FIRST_KEY.match(held := held + item)) and key[1] != CALL_KEY:
                replying = True
                yield held


def _parsed_call(text: str, call_id: str) -> ToolCall:
    try:
        call = json.loads(text)
        return ToolCall(call_id, call[CALL_KEY], json.dumps(call["arguments"], ensure_ascii=False))
    except (ValueError, KeyError):
        raise UnusableReply("The reply is neither an answer nor a tool call.") from None


def _call_shape(tool: ToolSpec) -> Schema:
    properties = {CALL_KEY: {"const": tool.name}, "arguments": {"additionalProperties": False} | tool.parameters}
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def _description(tool: ToolSpec) -> str:
    arguments = json.dumps(tool.parameters.get("properties", {}), ensure_ascii=False)
    return f"- {tool.name}: {tool.description} Arguments: {arguments}"


def _as_text(message: Message) -> Message:
    if message.role == Role.TOOL:
        return Message(Role.USER, note("the tool's result", message.content))
    calls = [f'{{"{CALL_KEY}": "{call.name}", "arguments": {call.arguments}}}' for call in message.tool_calls]
    return Message(message.role, "\n".join(calls)) if calls else message
