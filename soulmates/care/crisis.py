"""Tells whether a message shows signs of suicide or self-harm, without the chat model."""

import re

_SIGNS = re.compile(
    r"(?:죽|뒤지)고 ?(?:싶|시)|자살(?!골)|자해|살기 ?싫|suicidal|kill myself|want to die|end it all", re.I
)


def prepare() -> None:
    """Readies detection, so that the first message doesn't wait for it."""
    _SIGNS.search("")


async def is_crisis(text: str) -> bool:
    return _SIGNS.search(text) is not None
