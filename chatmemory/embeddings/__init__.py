"""Turns text into vectors, with a local model or a vendor's API."""

from django.utils.module_loading import import_string

from chatmemory.conf import configured, options
from chatmemory.embeddings.base import Embedder, Vectors

__all__ = ["Embedder", "Vectors", "get_embedder"]

# Paths, not classes: only the runtime or SDK in use is imported.
EMBEDDERS = {
    "embedded": "chatmemory.embeddings.embedded.EmbeddedEmbedder",
    "openai": "chatmemory.embeddings.openai.OpenAIEmbedder",
    "gemini": "chatmemory.embeddings.gemini.GeminiEmbedder",
}


@configured
def get_embedder() -> Embedder | None:
    """The embedder that settings name: one of EMBEDDERS, "none", or the path of a class that takes `Options`."""
    name = options().embedding_provider
    if name == "none":
        return None
    embedder: Embedder = import_string(EMBEDDERS.get(name, name))(options())
    return embedder
