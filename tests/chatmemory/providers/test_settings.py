import pytest

from chatmemory.conf import Options
from chatmemory.errors import ModelError
from chatmemory.providers import get_provider
from chatmemory.providers.endpoints import GEMINI, OPENAI, Endpoint
from chatmemory.providers.gemini import GeminiProvider
from chatmemory.providers.openai import OpenAIProvider
from tests.chatmemory.providers.calls import answer


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("embedded", "EmbeddedProvider"),
        ("openai", "OpenAIProvider"),
        ("gemini", "GeminiProvider"),
        ("chatmemory.providers.openai.OpenAIProvider", "OpenAIProvider"),
    ],
)
def test_settings_choose_the_provider(settings, name, kind):
    settings.CHATMEMORY = {"PROVIDER": name, "MODEL": "mine", "CONTEXT_TOKENS": 999}
    provider = get_provider()
    assert (type(provider).__name__, provider.model, provider.context_tokens) == (kind, "mine", 999)
    assert get_provider() is provider


@pytest.mark.parametrize(
    ("url", "key"),
    [
        ("", "usual"),
        ("https://api.openai.com/v1/", "usual"),
        ("http://api.openai.com/v1", ""),
        ("https://api.openai.com.example/v1", ""),
        ("http://localhost:11434/v1", ""),
    ],
)
def test_the_usual_key_is_for_the_vendor_alone(monkeypatch, url, key):
    monkeypatch.setenv("OPENAI_API_KEY", "usual\n")
    assert OPENAI.endpoint(url).key == key
    assert OPENAI.endpoint(url, "given").key == "given"


@pytest.mark.parametrize("key", ["", "“sk-pasted”"])
@pytest.mark.parametrize("name", ["openai", "gemini"])
def test_a_missing_or_garbled_key_is_reported_before_any_call(settings, monkeypatch, name, key):
    for variable in OPENAI.key_variables + GEMINI.key_variables:
        monkeypatch.delenv(variable, raising=False)
    settings.CHATMEMORY = {"PROVIDER": name, "API_KEY": key}
    with pytest.raises(ModelError, match="LLM_API_KEY"):
        get_provider().prepare()


async def test_only_openai_itself_is_told_not_to_store(server):
    provider = OpenAIProvider(Options(base_url=server.url + "/v1"))
    await answer(provider)
    provider.endpoint = Endpoint(provider.endpoint.url, "key", official=True)
    await answer(provider)
    await provider.aclose()
    compatible, official = (call.body for call in server.calls)
    assert official["store"] is False
    assert official.keys() - compatible.keys() == {"store", "max_completion_tokens"}
    assert compatible.keys() - official.keys() == {"max_tokens"}


async def test_only_google_itself_is_told_not_to_store(server):
    provider = GeminiProvider(Options(base_url=server.url))
    await answer(provider)
    provider.endpoint = Endpoint(provider.endpoint.url, "key", official=True)
    await answer(provider)
    await provider.aclose()
    assert [call.body.get("store") for call in server.calls] == [None, False]
