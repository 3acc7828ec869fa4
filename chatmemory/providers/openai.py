"""Chat Completions, on OpenAI or any compatible server."""

import json
from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import aiohttp
import httpx2
import openai

from chatmemory.conf import Options
from chatmemory.providers import failures
from chatmemory.providers.base import Completion, Prompt
from chatmemory.providers.endpoints import OPENAI, Endpoint, certificates
from chatmemory.providers.openai_wire import StreamReader, request_body
from chatmemory.providers.pacing import Pacer
from chatmemory.providers.per_loop import PerLoop
from chatmemory.providers.remote import REASONING_TOKENS, RemoteProvider
from chatmemory.providers.schemas import without_string_limits

CONNECT_SECONDS = 10


class Client(openai.AsyncOpenAI):
    connection = "close"  # until the server is known

    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        # The SDK's own include OPENAI_CUSTOM_HEADERS and OPENAI_ORG_ID, whichever server it talks to.
        return {"Content-Type": "application/json", "Connection": self.connection, **self.auth_headers}


def openai_client(endpoint: Endpoint, timeout: float | None) -> Client:
    """An SDK client that never retries, and that no environment variable can send elsewhere."""
    limits = httpx2.Limits(max_connections=0, keepalive_expiry=4)  # to aiohttp 0 is no limit, and None is 100
    return Client(
        base_url=endpoint.url,
        api_key=endpoint.sdk_key,
        max_retries=0,
        timeout=httpx2.Timeout(None, connect=CONNECT_SECONDS, read=timeout),
        http_client=openai.DefaultAioHttpClient(limits=limits, trust_env=not endpoint.local, verify=certificates()),
    )


@contextmanager
def openai_errors() -> Iterator[None]:
    """Raises the SDK's failures as ModelErrors."""
    try:
        yield
    except openai.APIStatusError as error:
        retry_after = error.response.headers.get("retry-after")
        raise failures.from_status(error.status_code, str(error.body), retry_after) from None
    except openai.APIConnectionError as error:
        raise failures.from_transport(error.__cause__ or error) from None
    except (httpx2.HTTPError, aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError) as error:
        raise failures.from_transport(error) from None


class OpenAIProvider(RemoteProvider):
    vendor = OPENAI
    model = "gpt-5.4-mini"

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self._clients = PerLoop(lambda: openai_client(self.endpoint, options.timeout), Client.close)

    def _stream(self, prompt: Prompt) -> AsyncGenerator[str | Completion]:
        return stream_chat(self._clients.get(), self._body(prompt))

    def _body(self, prompt: Prompt) -> dict[str, Any]:
        if prompt.schema:
            prompt = replace(prompt, schema=without_string_limits(prompt.schema))
        body = request_body(prompt, self.model)
        if self.endpoint.official:
            return body | {"store": False, "max_completion_tokens": prompt.max_tokens + REASONING_TOKENS}
        return body | {"max_tokens": prompt.max_tokens}

    async def aclose(self) -> None:
        await self._clients.aclose()


async def stream_chat(client: Client, body: dict[str, Any]) -> AsyncGenerator[str | Completion]:
    content = json.dumps(body, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")
    del body  # Thousands of these frames can be open at once.
    reader = StreamReader()
    with openai_errors():
        url = str(client.base_url).rstrip("/") + "/chat/completions"  # given whole, it is parsed only once
        stream = await client.post(
            url, cast_to=object, content=content, stream=True, stream_cls=openai.AsyncStream[object]
        )
        response = stream.response
        # llama.cpp offers to keep a connection alive and then closes it, which fails a call that follows at once.
        client.connection = "close" if response.headers.get("server") == "llama.cpp" else "keep-alive"
        try:
            pacer = Pacer(response)
            async for data in response.aiter_bytes():
                if text := reader.feed(data):
                    yield text
                    await pacer.rest(len(text), len(data))
        finally:
            await response.aclose()
    if text := reader.feed(b"\n"):
        yield text
    yield reader.completion()
