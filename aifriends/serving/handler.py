"""Serves Django's ordinary sync stack from asyncio, in one hop to a bounded pool.

Django's own handler gives each request a thread and a database connection until its stream ends, and hops
between loop and thread for each middleware. Here a request that waits for the model holds neither.
"""

import asyncio
import contextvars
import logging
import os
import re
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import IO, Any, cast

from django.core import signals
from django.core.exceptions import RequestAborted
from django.core.handlers.asgi import ASGIHandler
from django.core.handlers.exception import response_for_exception
from django.http import HttpRequest, HttpResponseBase, StreamingHttpResponse

from aifriends import logs
from aifriends.metrics.traffic import count_request
from aifriends.serving import sizes
from chatmemory.threads import in_thread
from soulmates.api.deferred import Deferred

Send = Callable[[Any], Awaitable[None]]

# Password hashing, staff searches and files take seconds. On a pool of their own they can't starve the turns.
SLOW = re.compile(r"\w+ /admin/|POST /account/|(POST|PUT) .*/(import|restore|portrait)$|GET .*/(export|card)$")
_slow_pool = ThreadPoolExecutor(4, thread_name_prefix="slow")
BLOCK_BYTES = 256 * 1024
NO_ROUTE = "-"

logger = logging.getLogger("aifriends.access")


class PooledHandler(ASGIHandler):
    def __init__(self) -> None:
        self.load_middleware(is_async=False)

    async def __call__(self, scope: Any, receive: sizes.Receive, send: Send) -> None:
        start = time.monotonic()
        logs.begin_request(scope["headers"])
        try:
            body = await self.read_body(sizes.bounded(scope, receive))
        except RequestAborted:
            return
        except sizes.TooLarge as error:
            route, response = NO_ROUTE, error.response()
        else:
            with body:
                route, response = await self._respond(scope, body)
        response["X-Request-ID"] = logs.request_id.get()
        await self.send_response(response, send)
        _log(scope["method"], route, response.status_code, time.monotonic() - start)

    async def _respond(self, scope: Any, body: IO[bytes]) -> tuple[str, HttpResponseBase]:
        """Returns the route rather than the request, which can then be collected while the response streams."""
        if SLOW.match(f"{scope['method']} {scope['path']}"):
            run = contextvars.copy_context().run
            request, response = await asyncio.wrap_future(_slow_pool.submit(run, self._run_stack, scope, body))
        else:
            request, response = await in_thread(self._run_stack, scope, body)
        if isinstance(response, Deferred) and request:
            try:
                response = await response.resolve()
            except Exception as error:
                response = await in_thread(response_for_exception, request, error)
        elif isinstance(response, StreamingHttpResponse) and not response.is_async:
            response.streaming_content = _from_threads(response)
        return "/" + request.resolver_match.route if request and request.resolver_match else NO_ROUTE, response

    def _run_stack(self, scope: Any, body: IO[bytes]) -> tuple[HttpRequest | None, HttpResponseBase]:
        signals.request_started.send(sender=type(self), scope=scope)
        request, refusal = self.create_request(scope, body)
        if request:  # Django takes a chunked body, which states no length, for an empty one
            request.META["CONTENT_LENGTH"] = str(body.seek(0, os.SEEK_END))
            body.seek(0)
        response = self.get_response(request) if request else cast(HttpResponseBase, refusal)
        if not response.streaming:
            response.close()
        return request, response


def _from_threads(response: StreamingHttpResponse) -> AsyncIterator[bytes]:
    """Django would read a sync stream into memory whole."""
    parts = iter(response)

    def next_block() -> bytes:
        block = bytearray()
        while len(block) < BLOCK_BYTES and (part := next(parts, None)) is not None:
            block += part
        return bytes(block)

    async def read() -> AsyncIterator[bytes]:
        try:
            while block := await in_thread(next_block):
                yield block
        finally:
            await in_thread(response.close)

    return read()


def _log(method: str, route: str, status: int, seconds: float) -> None:
    """Logs the route's pattern, since a path or a query string may hold anything."""
    count_request(method, route, status, seconds)
    if route not in ("/healthz", "/metrics"):
        fields = {"method": method, "route": route, "status": status, "ms": round(seconds * 1000)}
        logger.info("%(method)s %(route)s %(status)d %(ms)d ms", fields, extra={"fields": fields})
