"""What llama.cpp is asked, so that even a weak model gives a whole reply and a new one."""

import re
from dataclasses import replace
from typing import Any

from chatmemory.messages import Role
from chatmemory.providers.base import Prompt
from chatmemory.providers.openai_wire import request_body
from chatmemory.providers.schemas import Schema, rewritten

# llama.cpp refuses a grammar with much longer repetitions.
MAX_STRING_CHARS = 1500
MAX_SENTENCE_CHARS = 100
NOT_IN_A_SENTENCE = r'.!?~"\\\x00-\x1f<>{}\[\]'

# The "DRY" sampler penalises the continuation of a run of tokens that the context already holds.
CHAT_SAMPLING = {"temperature": 0.8, "dry_multiplier": 0.8, "dry_allowed_length": 8, "dry_penalty_last_n": 2048}
DEMO_SAMPLING = CHAT_SAMPLING | {"temperature": 0.7, "min_p": 0.1, "dry_multiplier": 1.5, "dry_allowed_length": 3}
BACKGROUND_SAMPLING = {"temperature": 0.2}

# Such as <|im_end|> and <end_of_turn>, which llama.cpp would read as the end of the speaker's turn.
CONTROL_TOKEN = re.compile(r"<(?=[|｜]|\w+\|>|/?(?:s|bos|eos|think|tool_\w+|\w+_of_\w+)>)")


def llama_body(prompt: Prompt, *, demo: bool) -> dict[str, Any]:
    messages = (replace(each, content=CONTROL_TOKEN.sub("<\u200b", each.content)) for each in prompt.messages)
    sampling = BACKGROUND_SAMPLING if prompt.background else DEMO_SAMPLING if demo else CHAT_SAMPLING
    return {
        **request_body(replace(prompt, messages=tuple(messages)), "embedded"),
        **sampling,
        "max_tokens": prompt.max_tokens,
        "chat_template_kwargs": {"enable_thinking": False},
    }


def bounded_schema(prompt: Prompt, *, demo: bool) -> Schema:
    """Gives every string an end. The first field, if it is text, is what the user reads, so it can't be empty."""
    schema = rewritten(prompt.schema or {}, _bounded_part)
    fields: dict[str, Schema] = schema.get("properties", {})
    name = next(iter(fields), "")
    first = fields.get(name, {})
    if first.get("type") == "string" and first.keys().isdisjoint({"enum", "const", "pattern", "format"}):
        short = demo and not prompt.background
        fields[name] = _three_new_sentences(prompt) if short else {"minLength": 1} | first
    return schema


def _three_new_sentences(prompt: Prompt) -> Schema:
    """Left alone, a demo model writes until it is cut off, or says its last reply again whatever the sampler does."""
    previous = next((each.content for each in reversed(prompt.messages) if each.role == Role.ASSISTANT), "")
    taken = previous[:1] if previous[:1].isalnum() else ""
    rest = f"[^{NOT_IN_A_SENTENCE}]{{0,{MAX_SENTENCE_CHARS}}}[.!?~]"
    first, later = f"[^ {taken}{NOT_IN_A_SENTENCE}]{rest}", f"[^ {NOT_IN_A_SENTENCE}]{rest}"
    return {"type": "string", "pattern": f"^{first}( {later}){{0,2}}$"}


def _bounded_part(part: Schema) -> Schema:
    if part.get("type") == "string":
        return part | {"maxLength": min(part.get("maxLength", MAX_STRING_CHARS), MAX_STRING_CHARS)}
    return part
