"""What a test tells the fake model to do, and what it can see of the calls."""

import threading
from dataclasses import dataclass, field


@dataclass
class Reply:
    """How to answer one call."""

    text: str | None = None  # `aiMessage`, or the whole of a reply that has no schema. <N> counts the calls.
    choices: tuple[str, ...] = ("Yes", "No")
    delta: int = 1
    fields: dict = field(default_factory=dict)  # laid over the JSON reply
    raw: str | None = None  # sent in place of the JSON reply
    tools: tuple[tuple[str, dict], ...] = ()  # (name, arguments) to call in place of replying

    status: int = 200
    error: str = "scripted failure"  # the message in an error's body
    retry_after: float | str | None = None
    # stop, length, safety (after the text), refusal (in place of it),
    # or halfway through: cut (a clean end with no finish reason), drop (a lost connection), error, garbage
    end: str = "stop"

    chunks: int | None = None  # default: one for every four characters
    pause: float = 0  # seconds after each chunk
    hold: threading.Event | None = None  # stall until this is set
    hold_at: float = 0.66  # the share of the chunks sent before stalling; at 0, not even the headers
    split_bytes: bool = False  # break every event inside its first multi-byte character
    newline: str = "\n"


@dataclass
class Call:
    path: str
    headers: dict[str, str]  # names in lower case
    body: dict
    messages: list[tuple[str, str]] = field(default_factory=list)  # (role, text), in OpenAI's roles
    schema: dict | None = None
    tools: list[str] = field(default_factory=list)

    @property
    def text(self):
        return "\n".join(text for _, text in self.messages)

    @property
    def is_chat(self):
        return "aiMessage" in (self.schema or {}).get("properties", {})


def example(schema, word, root=None):
    """A small value that fits a JSON schema. Strings are `word`; lists are empty if `word` is."""
    root = root or schema
    if reference := schema.get("$ref"):
        return example(root["$defs"][reference.split("/")[-1]], word, root)
    if options := schema.get("anyOf"):
        return None if {"type": "null"} in options else example(options[0], word, root)
    if "enum" in schema or "const" in schema:
        return schema.get("const") or schema["enum"][0]
    match schema.get("type"):
        case "string":
            return word
        case "integer" | "number":
            return schema.get("minimum", 0)
        case "boolean":
            return False
        case "array":
            return [example(schema["items"], word, root)] * max(schema.get("minItems", 0), bool(word))
        case "object":
            return {name: example(part, word, root) for name, part in schema.get("properties", {}).items()}
    return None
