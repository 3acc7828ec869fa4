"""The Gemini Developer API."""

from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from contextvars import ContextVar

import httpx2
from google import genai
from google.genai import errors, types

from chatmemory.conf import Options
from chatmemory.providers import failures
from chatmemory.providers.base import Completion, Prompt
from chatmemory.providers.endpoints import GEMINI, Endpoint, certificates
from chatmemory.providers.gemini_wire import StreamReader, request_config, request_contents
from chatmemory.providers.per_loop import PerLoop
from chatmemory.providers.remote import RemoteProvider

_responses: ContextVar[list[httpx2.Response]] = ContextVar("gemini_responses")


async def _remember(response: httpx2.Response) -> None:
    _responses.get([]).append(response)


@asynccontextmanager
async def _closing_responses() -> AsyncIterator[None]:
    """Closing the SDK's stream leaves its connection open, and the model writing at the operator's cost."""
    responses: list[httpx2.Response] = []
    _responses.set(responses)
    try:
        yield
    finally:
        for response in responses:
            await response.aclose()


class GeminiClient:
    """An SDK client that never retries, and that no environment variable can send elsewhere."""

    def __init__(self, endpoint: Endpoint, timeout: float) -> None:
        # Left to itself the SDK takes aiohttp if that is installed, and allows 100 connections.
        self._http = httpx2.AsyncClient(
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=20),
            trust_env=not endpoint.local,
            verify=certificates(),
            event_hooks={"response": [_remember]},
        )
        self._sdk = genai.Client(
            vertexai=False,
            api_key=endpoint.sdk_key,
            http_options=types.HttpOptions(
                base_url=endpoint.url,
                timeout=int(timeout * 1000),
                httpx_async_client=self._http,
                client_args={"verify": certificates()},
                async_client_args={"verify": certificates(), "ssl": certificates()},
            ),
        )
        self.models = self._sdk.aio.models

    async def aclose(self) -> None:
        self._sdk.close()
        await self._http.aclose()


@contextmanager
def gemini_errors() -> Iterator[None]:
    """Raises the SDK's failures as ModelErrors."""
    try:
        yield
    except errors.APIError as error:
        retry_after = getattr(error.response, "headers", {}).get("retry-after")
        status = error.code if isinstance(error.code, int) else 500
        raise failures.from_status(status, str(error.details), retry_after) from None
    except (httpx2.HTTPError, OSError) as error:
        raise failures.from_transport(error) from None
    except (ValueError, TypeError, AttributeError):
        raise failures.malformed() from None


class GeminiProvider(RemoteProvider):
    vendor = GEMINI
    model = "gemini-3.5-flash-lite"

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self._clients = PerLoop(lambda: GeminiClient(self.endpoint, options.timeout), GeminiClient.aclose)

    async def _stream(self, prompt: Prompt) -> AsyncGenerator[str | Completion]:
        reader = StreamReader()
        contents, config = request_contents(prompt), request_config(prompt, official=self.endpoint.official)
        with gemini_errors():
            async with _closing_responses():
                models = self._clients.get().models
                chunks = await models.generate_content_stream(model=self.model, contents=contents, config=config)
                async for chunk in chunks:
                    if text := reader.feed(chunk):
                        yield text
        yield reader.completion()

    async def aclose(self) -> None:
        await self._clients.aclose()
