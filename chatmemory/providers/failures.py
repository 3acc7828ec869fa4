"""Turns what a model server says into a ModelError. Its words are matched but never repeated: they may quote."""

import re
import time
from email.utils import mktime_tz, parsedate_tz

import httpx2

from chatmemory.errors import ContextOverflow, KeyRejected, ModelError, Refused, TooSlow, Unavailable, UnusableReply

BAD_KEY = re.compile(r"api_key_invalid|api key (not valid|expired)", re.I)
OVERFLOW = re.compile(
    r"context[ _](length|size|window)|maximum number of tokens|too many tokens|(prompt|input) is too long", re.I
)
FILTERED = re.compile(r"content_(filter|policy)|invalid_prompt", re.I)
TOOLS = re.compile(r"\btools?\b|tool.choice|function.call", re.I)


class ToolsRejected(ModelError):
    """The same call may succeed without tools."""


def from_status(status: int, body: str, retry_after: str | None = None) -> ModelError:
    if status in (401, 403) or BAD_KEY.search(body):
        return KeyRejected(f"The model server rejected the API key (HTTP {status}).")
    if status == 413 or (status != 429 and OVERFLOW.search(body)):
        return ContextOverflow("The prompt is longer than the model's context.")
    if status in (408, 409, 429) or status >= 500:
        return Unavailable(f"The model server answered HTTP {status}.", _seconds(retry_after or ""))
    if FILTERED.search(body):
        return refused()
    if TOOLS.search(body):
        return ToolsRejected(f"The model server rejected the tools (HTTP {status}).")
    if status == 404:
        return ModelError("The model server knows no such model or path (HTTP 404): check the model name and address.")
    return ModelError(f"The model server rejected the request (HTTP {status}).")


def from_transport(error: BaseException) -> ModelError:
    # The aiohttp transport reports any lost connection as a ConnectTimeout, so only this one means slowness.
    if isinstance(error, httpx2.ReadTimeout):
        return TooSlow("The model server stopped answering.")
    return Unavailable("The model server could not be reached, or the connection to it was lost.")


def refused() -> Refused:
    return Refused("The provider's safety filter stopped the reply.")


def too_long() -> UnusableReply:
    return UnusableReply("The reply was cut off at the token limit.")


def unfinished() -> Unavailable:
    return Unavailable("The model's stream ended before the reply did.")


def malformed() -> Unavailable:
    return Unavailable("The model server sent something other than a chat stream.")


def _seconds(retry_after: str) -> float | None:
    if re.fullmatch(r"\d+(\.\d+)?", retry_after):
        return float(retry_after)
    date = parsedate_tz(retry_after)
    return max(0, mktime_tz(date) - time.time()) if date else None
