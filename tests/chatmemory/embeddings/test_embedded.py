import sys

import numpy as np
import pytest

from chatmemory.conf import Options
from chatmemory.embeddings.embedded import MODEL, EmbeddedEmbedder
from chatmemory.embeddings.encoder import start_session
from chatmemory.errors import ModelError
from chatmemory.llama import store

# The first dimensions as sentence-transformers computes them in 32 bits. The second text outreaches local attention.
REFERENCE = {
    "우리 고양이는 창가에서 낮잠을 자": [-0.064, -0.061, 0.021, -0.003, 0.001, 0.029, 0.003, -0.016],
    "My cat naps by the window. " * 25: [-0.054, -0.046, -0.024, 0.011, -0.005, -0.027, 0.018, 0.043],
}


@pytest.fixture(scope="module")
def embedder():
    embedder = EmbeddedEmbedder(Options())
    try:
        embedder.prepare()
    except store.DownloadFailed as error:
        pytest.skip(str(error))
    return embedder


def test_vectors_match_the_reference_implementation(embedder):
    np.testing.assert_allclose(embedder.embed(list(REFERENCE))[:, :8], list(REFERENCE.values()), atol=0.008)


def test_tokens_match_the_published_tokenizer(embedder):
    expected = [179934, 30678, 38895, 22137, 21414, 2130, 79283, 180, 7505, 19, 177, 27, 91, 989, 91, 29, 179938]
    assert embedder.encoder.tokens("Don't 우리 고양이😀 1234\n<|return|>") == expected


def test_every_character_can_be_tokenized(embedder):
    text = "".join(map(chr, [*range(0x800), *range(0x800, 0x110000, 0x3FF)]))  # every first byte, and surrogates
    assert all(len(embedder.encoder.tokens(f"a {letter}")) > 2 for letter in text)


def test_a_damaged_download_is_reported_with_its_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "models_folder", lambda: tmp_path)
    (folder := tmp_path / MODEL.replace("/", "--")).mkdir()
    for name in ("config.json", "tokenizer.json", "model.safetensors"):
        (folder / name).write_text("cut off")
    with pytest.raises(ModelError, match=f"JSONDecodeError.*delete {folder}"):
        EmbeddedEmbedder(Options()).prepare()


def test_a_conversion_replaces_that_of_an_earlier_release(embedder, tmp_path, monkeypatch):
    (folder := tmp_path / MODEL.replace("/", "--")).mkdir()
    for name in ("config.json", "tokenizer.json", "model.safetensors"):
        (folder / name).symlink_to(store.downloaded(MODEL, name))
    (earlier := folder / "encoder-00000000").mkdir()
    monkeypatch.setattr(store, "models_folder", lambda: tmp_path)
    EmbeddedEmbedder(Options()).prepare()
    (converted,) = folder.glob("encoder-*")
    assert converted != earlier


def test_a_question_is_nearest_to_its_answer_in_either_language(embedder):
    said = embedder.embed(["치과에서 사랑니 뽑고 왔어", "이번 달 월세가 올랐어", "I practise the violin every evening"])
    asked = embedder.embed(["When did I see the dentist?", "집세 얼마 낸댔지?", "내가 무슨 악기 하지?"], query=True)
    assert list((asked @ said.T).argmax(1)) == [0, 1, 2]


def test_a_vector_does_not_depend_on_the_rest_of_its_batch(embedder):
    texts = ["red apple", "blue chair", "", "💩\0", "<|startoftext|>", "길다 " * 5000, "길다 " * 92]
    together = embedder.embed(texts)
    np.testing.assert_allclose(together, [embedder.embed([text])[0] for text in texts], atol=0.008)
    np.testing.assert_allclose(np.linalg.norm(together, axis=1), 1, atol=1e-5)


def test_telemetry_is_off_before_the_runtime_is_imported(tmp_path, monkeypatch):
    (tmp_path / "onnxruntime.py").write_text("import os\nraise ImportError(os.environ.get('ORT_DISABLE_TELEMETRY'))")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "onnxruntime", raising=False)
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    with pytest.raises(ImportError, match=r"^1$"):
        start_session(tmp_path)


def test_an_unknown_model_is_refused_by_name():
    with pytest.raises(ModelError, match="EMBEDDING_MODEL must be"):
        EmbeddedEmbedder(Options(embedding_model="someone/other")).prepare()
