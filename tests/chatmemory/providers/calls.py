from chatmemory.messages import Message, Role
from chatmemory.providers.base import Prompt, ToolSpec

SCHEMA = {
    "type": "object",
    "properties": {
        "aiMessage": {"type": "string", "maxLength": 4000},
        "choices": {"type": "array", "items": {"type": "string", "maxLength": 12}, "maxItems": 2},
        "affectionDelta": {"type": "integer", "minimum": -5, "maximum": 5},
    },
    "required": ["aiMessage", "choices", "affectionDelta"],
    "additionalProperties": False,
}
CLOCK = ToolSpec("clock", "Tells the time.", {"type": "object", "properties": {}})
SEARCH = ToolSpec(
    "search", "Finds old messages.", {"type": "object", "properties": {"query": {"type": "string", "maxLength": 9}}}
)


def prompt(text="안녕", *more, **options):
    messages = (Message(Role.SYSTEM, "Be kind."), Message(Role.USER, text), *more)
    return Prompt(messages, **{"schema": SCHEMA} | options)


async def answer(provider, question=None):
    """The whole text, and the Completion."""
    *pieces, completion = [item async for item in provider.stream(question or prompt())]
    return "".join(pieces), completion
