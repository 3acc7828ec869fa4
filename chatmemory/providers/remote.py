"""What the providers that talk to somebody else's server have in common."""

import logging
from abc import abstractmethod
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace

from chatmemory.conf import Options
from chatmemory.providers.base import Completion, Prompt, Provider
from chatmemory.providers.endpoints import Vendor
from chatmemory.providers.failures import ToolsRejected

logger = logging.getLogger(__name__)

# The vendors count a model's hidden reasoning against the limit on its reply.
REASONING_TOKENS = 4096


class RemoteProvider(Provider):
    vendor: Vendor

    def __init__(self, options: Options) -> None:
        self.model = options.model or self.model
        self.context_tokens = options.context_tokens or self.context_tokens
        self.endpoint = self.vendor.endpoint(options.base_url, options.api_key)

    def prepare(self) -> None:
        self.endpoint.require_key()

    async def stream(self, prompt: Prompt) -> AsyncGenerator[str | Completion]:
        self.prepare()
        try:
            async with aclosing(self._stream(prompt)) as items:
                async for item in items:
                    yield item
            return
        except ToolsRejected:
            if not prompt.tools:
                raise
        async with aclosing(self._stream(replace(prompt, tools=()))) as items:
            async for item in items:
                # Only a call that works without them proves that the tools were at fault.
                if self.tools_with_schema:
                    logger.warning("%s does not accept tools, so it will be offered none.", self.model)
                    self.tools_with_schema = False
                yield item

    @abstractmethod
    def _stream(self, prompt: Prompt) -> AsyncGenerator[str | Completion]:
        """Makes one request."""
