"""What the embedders on somebody else's server have in common."""

from abc import abstractmethod
from collections.abc import Sequence
from urllib.parse import urlsplit

from chatmemory.conf import Options
from chatmemory.embeddings.base import Embedder
from chatmemory.providers.endpoints import Vendor

TIMEOUT_SECONDS = 30
BATCH = 64  # texts in a request; Gemini takes 100 at most


class RemoteEmbedder(Embedder):
    threads = 8

    def __init__(self, options: Options, vendor: Vendor, default_model: str) -> None:
        super().__init__()
        self.model = options.embedding_model or default_model
        self.endpoint = vendor.endpoint(options.embedding_base_url, options.embedding_api_key)
        self.name = f"{self.model}@{urlsplit(self.endpoint.url).hostname}"

    @abstractmethod
    def _connect(self) -> None: ...

    @abstractmethod
    def _request(self, texts: Sequence[str], query: bool) -> list[list[float]]: ...

    def _load(self) -> None:
        self.endpoint.require_key("EMBEDDING_API_KEY")
        self._connect()

    def _embed(self, texts: Sequence[str], query: bool) -> list[list[float]]:
        batches = (texts[start : start + BATCH] for start in range(0, len(texts), BATCH))
        return [vector for batch in batches for vector in self._request(batch, query)]
