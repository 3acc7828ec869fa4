"""The embeddings of the Gemini Developer API."""

from collections.abc import Sequence

import httpx2
from google import genai
from google.genai import types

from chatmemory.conf import Options
from chatmemory.embeddings.remote import TIMEOUT_SECONDS, RemoteEmbedder
from chatmemory.providers.endpoints import GEMINI
from chatmemory.providers.gemini import gemini_errors

DIMENSIONS = 768


class GeminiEmbedder(RemoteEmbedder):
    symmetric = False

    def __init__(self, options: Options) -> None:
        super().__init__(options, GEMINI, "gemini-embedding-001")

    def _connect(self) -> None:
        http = types.HttpOptions(
            base_url=self.endpoint.url,
            timeout=TIMEOUT_SECONDS * 1000,
            httpx_client=httpx2.Client(trust_env=not self.endpoint.local),
        )
        self._client = genai.Client(vertexai=False, api_key=self.endpoint.sdk_key, http_options=http)

    def _request(self, texts: Sequence[str], query: bool) -> list[list[float]]:
        # One content for each text: newer models merge a plain list of strings into a single vector.
        contents: list[types.ContentUnion] = [types.UserContent(text) for text in texts]
        task = "RETRIEVAL_QUERY" if query else "RETRIEVAL_DOCUMENT"
        config = types.EmbedContentConfig(task_type=task, output_dimensionality=DIMENSIONS)
        with gemini_errors():
            response = self._client.models.embed_content(model=self.model, contents=contents, config=config)
        return [embedding.values or [] for embedding in response.embeddings or ()]
