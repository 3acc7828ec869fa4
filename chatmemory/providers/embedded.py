"""A model on this machine, which needs no key and no server of the operator's."""

import asyncio
import threading
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace

from chatmemory.conf import Options
from chatmemory.llama.chat_models import DEFAULT_MODEL, chat_model
from chatmemory.llama.prompt_cache import PromptCache
from chatmemory.llama.server import Address, LlamaServer
from chatmemory.providers.base import Completion, Prompt, Provider
from chatmemory.providers.embedded_request import bounded_schema, llama_body
from chatmemory.providers.endpoints import Endpoint
from chatmemory.providers.openai import Client, openai_client, stream_chat
from chatmemory.providers.right_of_way import RightOfWay
from chatmemory.providers.schema_tools import calls_from_text, tools_in_schema

QUIET_SECONDS = 15


class EmbeddedProvider(Provider):
    context_tokens = 8192
    slow_prefill = True
    concurrency = 1

    def __init__(self, options: Options) -> None:
        self.model = options.model or DEFAULT_MODEL
        self.context_tokens = options.context_tokens or self.context_tokens
        self.right_of_way = RightOfWay(QUIET_SECONDS)
        self.prompt_cache = PromptCache(self._stop)
        self.server: LlamaServer | None = None
        self._options = options
        self._choosing = threading.Lock()

    def prepare(self) -> None:
        self._start()

    async def stream(self, prompt: Prompt) -> AsyncGenerator[str | Completion]:
        if prompt.background:
            for item in await self.right_of_way.background(lambda: self._collect(prompt)):
                yield item
            return
        with self.right_of_way.foreground():
            async with aclosing(self._stream(prompt)) as items:
                async for item in items:
                    yield item

    def drop_cached_prompts(self) -> None:
        self.prompt_cache.drop()

    async def _collect(self, prompt: Prompt) -> list[str | Completion]:
        return [item async for item in self._stream(prompt)]

    async def _stream(self, prompt: Prompt) -> AsyncGenerator[str | Completion]:
        with self.prompt_cache.call():
            address = (self.server and self.server.address) or await asyncio.to_thread(self._start)
            # A client for each call: the address changes with a restart, and beside the model's work it costs nothing.
            client = openai_client(Endpoint(address.url, address.key), timeout=None)
            async with client, aclosing(self._ask(client, prompt)) as items:
                async for item in items:
                    yield item

    def _ask(self, client: Client, prompt: Prompt) -> AsyncGenerator[str | Completion]:
        if not prompt.schema:
            return stream_chat(client, llama_body(prompt, demo=self.demo))
        schema = bounded_schema(prompt, demo=self.demo)
        tools = prompt.tools if self.tools_with_schema else ()
        body = llama_body(tools_in_schema(replace(prompt, schema=schema, tools=tools)), demo=self.demo)
        return calls_from_text(stream_chat(client, body)) if tools else stream_chat(client, body)

    def _start(self) -> Address:
        with self._choosing:
            if self.server is None:
                model = chat_model(self._options.model)
                self.model, self.demo, self.tools_with_schema = model.name, model.demo, not model.demo
                self.server = LlamaServer(model.path, self.context_tokens)
        return self.server.start()

    def _stop(self) -> None:
        """A server that is still loading has been sent nothing, and stopping it would wait for the load."""
        if self.server and self.server.address:
            self.server.stop()
