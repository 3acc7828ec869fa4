from contextlib import aclosing, suppress

import jiter
from pydantic import BaseModel, ValidationError

from chatmemory.advisors.base import Advisor
from chatmemory.chat import ChatRequest, Delta, Next, Reply, Reset, Stream
from chatmemory.errors import UnusableReply

MAX_REPLY_CHARS = 50_000


class StructuredAdvisor(Advisor):
    """Streams the text field of a JSON reply, never the JSON, and validates the whole reply at its end."""

    order = 950
    in_background = True

    async def around(self, request: ChatRequest, call: Next) -> Stream:
        key = _text_key(request.schema) if request.schema else None
        raw, parsed_at, shown = "", 0, ""
        async with aclosing(call(request)) as events:
            async for event in events:
                if isinstance(event, Delta):
                    raw += event.text
                    if len(raw) > MAX_REPLY_CHARS:
                        raise UnusableReply(f"the reply is longer than {MAX_REPLY_CHARS} characters")
                    if request.schema is None:
                        yield event
                    # Parsing starts over each time, so a long reply is parsed less and less often.
                    elif key and len(raw) - parsed_at > len(raw) // 200:
                        parsed_at, text = len(raw), _text_so_far(raw, key)
                        if len(text) > len(shown) and text.startswith(shown):
                            yield Delta(text[len(shown) :])
                            shown = text
                elif isinstance(event, Reply) and event.tool_calls and request.tools:
                    yield event
                elif isinstance(event, Reply):
                    reply = _validated(raw, request.schema, key)
                    if key and not reply.text.startswith(shown):
                        shown = ""
                        yield Reset()
                    if key and reply.text != shown:
                        yield Delta(reply.text[len(shown) :])
                    yield reply


def _text_key(schema: type[BaseModel]) -> str | None:
    name, field = next(iter(schema.model_fields.items()))
    return (field.alias or name) if field.annotation is str else None


def _text_so_far(raw: str, key: str) -> str:
    with suppress(ValueError):
        value = jiter.from_json(raw[raw.index("{") :].encode(), partial_mode="trailing-strings").get(key)
        if isinstance(value, str):
            return value
    return ""


def _validated(raw: str, schema: type[BaseModel] | None, key: str | None) -> Reply:
    reply = Reply(raw)
    if schema:
        body = raw[raw.find("{") : raw.rfind("}") + 1]  # leaves a code fence behind
        try:
            parsed = schema.model_validate_json(body)
        except ValidationError:
            raise UnusableReply("the reply is not the expected JSON") from None
        reply = Reply(next(iter(parsed))[1] if key else body, parsed=parsed)
    if not reply.text.strip():
        raise UnusableReply("the reply is empty")
    return reply
