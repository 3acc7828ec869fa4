"""Answers a request with a turn: whole, or as Server-Sent Events."""

import asyncio
import json
import re
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from typing import Any

from django.http import HttpResponse, HttpResponseBase, StreamingHttpResponse
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse
from rest_framework.exceptions import APIException
from rest_framework.response import Response

from soulmates.api.base import PlayerView
from soulmates.api.deferred import Deferred
from soulmates.api.serializers import MAX_MESSAGE_CHARS
from soulmates.care import crisis, notices
from soulmates.turns import runner
from soulmates.turns.job import Job
from soulmates.turns.live import LiveTurn

KEY = OpenApiParameter(
    "Idempotency-Key", str, OpenApiParameter.HEADER, description="A repeat with the same key gets the first one's turn."
)
_EVENT = {
    "type": "object",
    "required": ["event", "data"],
    "properties": {"event": {"enum": ["delta", "reset", "done", "error"]}, "data": {"type": "string"}},
}
EVENTS = {
    (200, "text/event-stream"): OpenApiResponse(
        _EVENT, "`delta {text}` and `reset {}`, then one `done` with the result or one `error` with the error object."
    )
}
_to_json = json.JSONEncoder(ensure_ascii=False).encode
_LINE_BREAKS = re.compile("[\x85\u2028\u2029]")


class TurnView(PlayerView):
    throttle_scope = "turn"
    streams = False

    @property
    def key(self) -> str:
        return self.request.headers.get("Idempotency-Key", "")

    def play(self, job: Job) -> Deferred:
        earlier = job.claim()
        return self.answer(lambda: runner.start(job, earlier))

    def answer(self, begin: Callable[[], LiveTurn]) -> Deferred:
        renderer, streams = self.request.accepted_renderer, self.streams

        async def respond() -> HttpResponseBase:
            live = begin()
            if streams:
                await asyncio.sleep(0)  # the turn sets off for the model before the headers are written
                headers = {"X-Accel-Buffering": "no"}
                return StreamingHttpResponse(_events(live), content_type="text/event-stream", headers=headers)
            name, data = await live.result()
            response = HttpResponse(status=data["status"] if name == "error" else 200, content_type=renderer.media_type)
            response.content = renderer.render(data, renderer_context={"response": response})
            if name == "error" and "retryAfter" in data:
                response["Retry-After"] = data["retryAfter"]
            return response

        return Deferred(respond)

    def handle_exception(self, exc: Exception) -> Response:
        """Whatever stops the message, the helpline gets through."""
        response = super().handle_exception(exc)
        text = self._typed_text()
        ends = text[:MAX_MESSAGE_CHARS], text[MAX_MESSAGE_CHARS:][-MAX_MESSAGE_CHARS:]  # bounds the work
        in_crisis = any(map(crisis.shows_signs, ends))
        response.data["notices"] = notices.describe([notices.CRISIS] if in_crisis else [])
        return response

    def _typed_text(self) -> str:
        with suppress(APIException):
            sent: Any = self.request.data or self.request.query_params
            text = sent.get("userMessage") or sent.get("message")
            if isinstance(text, str):
                return text
        return ""


async def _events(live: LiveTurn) -> AsyncIterator[bytes]:
    async for batch in live.events():
        lines = [f"event: {name}\ndata: {_one_line(data)}\n\n" for name, data in batch]
        yield ("".join(lines) or ": still here\n\n").encode()


def _one_line(data: dict[str, Any]) -> str:
    """Some readers split lines at these three characters too."""
    return _LINE_BREAKS.sub(lambda found: f"\\u{ord(found[0]):04x}", _to_json(data))
