"""The embeddings API of OpenAI or any compatible server."""

from collections.abc import Sequence

import openai

from chatmemory.conf import Options
from chatmemory.embeddings.remote import TIMEOUT_SECONDS, RemoteEmbedder
from chatmemory.providers.endpoints import OPENAI
from chatmemory.providers.openai import openai_errors


class _Client(openai.OpenAI):
    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        # The SDK's own include OPENAI_CUSTOM_HEADERS and OPENAI_ORG_ID, whichever server it talks to.
        return {"Content-Type": "application/json", "User-Agent": self.user_agent, **self.auth_headers}


class OpenAIEmbedder(RemoteEmbedder):
    def __init__(self, options: Options) -> None:
        super().__init__(options, OPENAI, "text-embedding-3-small")

    def _connect(self) -> None:
        self._client = _Client(
            base_url=self.endpoint.url,
            api_key=self.endpoint.sdk_key,
            max_retries=0,
            timeout=TIMEOUT_SECONDS,
            http_client=openai.DefaultHttpxClient(trust_env=not self.endpoint.local),
        )

    def _request(self, texts: Sequence[str], query: bool) -> list[list[float]]:
        with openai_errors():
            response = self._client.embeddings.create(model=self.model, input=list(texts))
        return [item.embedding for item in sorted(response.data, key=lambda item: item.index)]
