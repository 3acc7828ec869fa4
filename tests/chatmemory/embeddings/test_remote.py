import numpy as np
import pytest

from chatmemory.embeddings import get_embedder
from chatmemory.errors import KeyRejected, ModelError
from tests.fakes.model_server import Reply, vector


@pytest.fixture(params=["openai", "gemini"])
def embedder(request, model, configure):
    configure(embedding_provider=request.param, embedding_base_url=model.url + "/v1" * (request.param == "openai"))
    return get_embedder()


def test_many_texts_go_in_batches_and_come_back_in_order(embedder, model):
    texts = [f"note {n}" for n in range(150)]
    np.testing.assert_allclose(embedder.embed(texts), [vector(text) for text in texts], atol=1e-6)
    assert len(model.embedding_calls) == 3


@pytest.mark.parametrize("status", [400, 401, 429, 500])
def test_a_failure_is_a_model_error_that_quotes_nothing(embedder, model, status):
    model.embedding_script = [Reply(status=status, error="could not embed: private words")]
    with pytest.raises(ModelError, match=f"HTTP {status}") as raised:
        embedder.embed(["private words"])
    assert "private" not in str(raised.value)
    assert (embedder.failed, len(model.embedding_calls)) == (True, 1)


def test_the_vendors_keys_are_not_sent_to_another_server(embedder, model, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "GEMINI_API_KEY", "GOOGLE_API_KEY"):
        monkeypatch.setenv(name, "stray-key")
    embedder.embed(["hello"])
    assert "stray-key" not in str(model.embedding_calls[0].headers)


def test_gemini_is_told_a_query_from_a_stored_message(model, configure):
    configure(embedding_provider="gemini", embedding_base_url=model.url)
    for query in (True, False):
        get_embedder().embed(["hello"], query=query)
    tasks = [call.body["requests"][0]["taskType"] for call in model.embedding_calls]
    assert tasks == ["RETRIEVAL_QUERY", "RETRIEVAL_DOCUMENT"]


@pytest.mark.parametrize("provider", ["openai", "gemini"])
def test_a_vendor_without_a_key_names_the_setting(configure, provider):
    configure(embedding_provider=provider)
    with pytest.raises(KeyRejected, match="EMBEDDING_API_KEY"):
        get_embedder().prepare()
