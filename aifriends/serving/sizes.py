"""Limits on a request's body, enforced before it is read."""

from collections.abc import Awaitable, Callable
from typing import Any

from django.http import HttpResponseBase, JsonResponse

from aifriends.api.envelope import failure
from soulmates.formats import cards, history

MEGABYTE = 1024 * 1024
FORM_OVERHEAD = 64 * 1024
# By how a path ends; the first match counts.
UPLOAD_LIMITS = {"/chat/import": history.MAX_BYTES, "/import": cards.MAX_BYTES, "/portrait": cards.MAX_BYTES}

Receive = Callable[[], Awaitable[Any]]


class TooLarge(Exception):
    def response(self) -> HttpResponseBase:
        size = f"{self.args[0] // MEGABYTE} MB"
        # No middleware has run yet, so the reader's language is unknown.
        message = f"{size}까지만 보낼 수 있어요. The request may hold at most {size}."
        answer = failure(413, "TOO_LARGE", message)
        answer["error"]["notices"] = []  # every error of a chat has them
        return JsonResponse(answer, status=413, json_dumps_params={"ensure_ascii": False})


def bounded(scope: dict[str, Any], receive: Receive) -> Receive:
    limit = next((size for end, size in UPLOAD_LIMITS.items() if scope["path"].endswith(end)), MEGABYTE)
    left = limit + FORM_OVERHEAD
    if any(name == b"content-length" and int(value) > left for name, value in scope["headers"]):
        raise TooLarge(limit)

    async def counting() -> Any:
        nonlocal left
        message = await receive()
        left -= len(message.get("body", b""))
        if left < 0:
            raise TooLarge(limit)
        return message

    return counting
