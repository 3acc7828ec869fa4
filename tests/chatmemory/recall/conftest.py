import pytest

from chatmemory.embeddings import get_embedder
from tests.chatmemory.recall.talks import TOPICAL


@pytest.fixture
def memory(transactional_db, configure):
    """A window of two turns, and no embedder."""
    configure(max_messages=4)


@pytest.fixture
def embedder(memory, configure):
    configure(embedding_provider=TOPICAL)
    return get_embedder()
