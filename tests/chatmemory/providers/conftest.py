import pytest

from chatmemory.conf import Options
from chatmemory.providers.gemini import GeminiProvider
from chatmemory.providers.openai import OpenAIProvider
from tests.fakes.model_server import ModelServer


@pytest.fixture
def server():
    with ModelServer() as server:
        yield server


@pytest.fixture(params=[(OpenAIProvider, "/v1"), (GeminiProvider, "")], ids=["openai", "gemini"])
async def connect(request, server):
    """Builds a provider of each remote kind that talks to the fake."""
    kind, path = request.param
    built = []

    def build(**options):
        built.append(kind(Options(**{"base_url": server.url + path} | options)))
        return built[-1]

    yield build
    for provider in built:
        await provider.aclose()
