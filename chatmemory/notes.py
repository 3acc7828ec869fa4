"""Marks text as data inside a prompt."""

import re

_OWN_TAG = re.compile(r"<(?=\s*/?\s*data\b)", re.IGNORECASE)


def note(kind: str, text: str) -> str:
    """A block that the text inside it cannot close, nor imitate."""
    return f'<data kind="{kind}">\n{_OWN_TAG.sub("‹", text)}\n</data>'


def is_note(kind: str, block: str) -> bool:
    return block.startswith(f'<data kind="{kind}">')
