"""The entry point: wraps each model call in the chain of advisors."""

import asyncio
import time
from collections.abc import Iterable
from contextlib import aclosing

from django.utils.module_loading import import_string

from chatmemory.advisors.base import Advisor
from chatmemory.advisors.masking import masked
from chatmemory.blocklist import is_blocked
from chatmemory.chain import Chain
from chatmemory.chat import ChatRequest, Delta, Reply, Stream
from chatmemory.conf import configured, options
from chatmemory.errors import ContextOverflow, TooSlow, Unavailable
from chatmemory.prompting import build_prompt, size
from chatmemory.providers import get_provider
from chatmemory.providers.base import Provider

BYTES_PER_TOKEN = 3  # a first guess; the provider has the last word
SHRINK_ATTEMPTS = 6


class ChatClient:
    def __init__(self, provider: Provider, advisors: Iterable[Advisor] = (), timeout: float = 60) -> None:
        self.provider, self.timeout = provider, timeout
        self._chain = Chain(advisors, self._call_model)

    def preload(self, request: ChatRequest) -> None:
        """For a caller that is on a thread anyway: loads the memory now, which spares `stream` its trip to one."""
        if not is_blocked(request.text):
            self._chain.preload(masked(request))

    async def stream(self, request: ChatRequest) -> Stream:
        """Yields Delta and Reset events, then one Reply. Raises ModelError."""
        request.context.deadline = time.monotonic() + self.timeout
        async with aclosing(self._chain.call(request)) as events:
            while True:
                try:
                    async with asyncio.timeout(request.context.deadline - time.monotonic()):
                        event = await anext(events, None)
                except TimeoutError:
                    raise TooSlow(f"no whole reply within {self.timeout:g} s") from None
                if event is None:
                    return
                yield event

    async def call(self, request: ChatRequest) -> Reply:
        replies = [event async for event in self.stream(request) if isinstance(event, Reply)]
        return replies[-1]

    def call_sync(self, request: ChatRequest) -> Reply:
        """For code that has no event loop: a plain view, a command or a task."""

        async def call_and_close() -> Reply:
            try:
                return await self.call(request)
            finally:
                await self.provider.aclose()

        return asyncio.run(call_and_close())

    async def _call_model(self, request: ChatRequest) -> Stream:
        room = self.provider.context_tokens
        max_bytes = max(room - request.max_tokens, room // 2) * BYTES_PER_TOKEN
        for attempts_left in reversed(range(SHRINK_ATTEMPTS)):
            try:
                async with aclosing(self._read_reply(request, max_bytes)) as events:
                    async for event in events:
                        yield event
                return
            except ContextOverflow:
                if not attempts_left:
                    raise
                max_bytes = min(max_bytes, size(request)) * 3 // 5

    async def _read_reply(self, request: ChatRequest, max_bytes: int) -> Stream:
        context, pieces, completion = request.context, [], None
        context.calls += 1
        context.model = self.provider.model
        async with aclosing(self.provider.stream(build_prompt(request, max_bytes))) as items:
            async for item in items:
                if isinstance(item, str):
                    pieces.append(item)
                    yield Delta(item)
                else:
                    completion = item
        if completion is None:
            raise Unavailable("the reply broke off")
        context.prompt_tokens += completion.prompt_tokens
        context.completion_tokens += completion.completion_tokens
        yield Reply("".join(pieces), tool_calls=completion.tool_calls)


@configured
def _advisors() -> list[Advisor]:
    return [import_string(path)() for path in options().advisors]


@configured
def get_client() -> ChatClient:
    """The client that the CHATMEMORY setting describes."""
    return ChatClient(get_provider(), _advisors(), options().timeout)


@configured
def get_background_client() -> ChatClient:
    """For summaries and facts: no memory, tools or retries. Nobody waits for it, so it has more time."""
    advisors = [advisor for advisor in _advisors() if advisor.in_background]
    return ChatClient(get_provider(), advisors, max(options().timeout, 120))
