import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import httpx2
import huggingface_hub
import pytest
from huggingface_hub.errors import HfHubHTTPError

from chatmemory.errors import ModelError
from chatmemory.llama import chat_models, store
from chatmemory.llama.chat_models import DEFAULT_MODEL, SMALL_MODEL, chat_model

OFFLINE = httpx2.ConnectError("no route")
REFUSED = HfHubHTTPError("no", response=httpx2.Response(403, request=httpx2.Request("HEAD", "https://hub.example")))


@pytest.fixture(autouse=True)
def hub(monkeypatch, tmp_path):
    """Stands in for the hub's client. `failures` maps part of an address to the error that it gives."""
    hub = SimpleNamespace(failures={}, downloads=[])

    def metadata(url, timeout):
        for part, error in hub.failures.items():
            if part in url:
                raise error
        return SimpleNamespace(size=4)

    def download(repo, filename, local_dir):
        hub.downloads.append(repo)
        local_dir.mkdir(exist_ok=True)
        time.sleep(0.02)
        (local_dir / filename).write_text("GGUF")
        return local_dir / filename

    monkeypatch.setattr(huggingface_hub, "get_hf_file_metadata", metadata)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    monkeypatch.setattr(store, "models_folder", lambda: tmp_path)
    monkeypatch.setattr(chat_models, "_memory", lambda: 8 << 30)
    monkeypatch.setattr(chat_models, "_convert", lambda repo, fetch, target: fetch("weights").replace(target))
    return hub


def test_a_fetched_model_needs_no_network(hub):
    first = chat_model()
    hub.failures = {"": OFFLINE}
    assert chat_model() == first
    assert first.name == DEFAULT_MODEL


def test_a_first_start_without_a_network_says_so_in_one_line(hub):
    hub.failures = {"": OFFLINE}
    with pytest.raises(ModelError, match=r"^.*needs a network connection\.$"):
        chat_model()


@pytest.mark.parametrize("failure", [REFUSED, OFFLINE])
def test_the_small_model_stands_in_only_while_the_default_is_out_of_reach(hub, caplog, failure):
    hub.failures = {"gemma": failure}
    assert chat_model().name == SMALL_MODEL
    assert "demo model" in caplog.text
    hub.failures = {"": OFFLINE}
    assert chat_model().name == SMALL_MODEL
    hub.failures = {}
    assert chat_model().name == DEFAULT_MODEL


def test_a_machine_short_of_memory_fetches_only_the_small_model(hub, monkeypatch):
    monkeypatch.setattr(chat_models, "_memory", lambda: 4 << 30)
    assert chat_model().name == SMALL_MODEL
    assert hub.downloads == [SMALL_MODEL]


def test_a_model_chosen_by_name_is_never_replaced(hub):
    hub.failures = {"chosen": REFUSED}
    with pytest.raises(ModelError, match=r"owner/chosen.*403"):
        chat_model("owner/chosen/file.gguf")


@pytest.mark.parametrize(
    "reference",
    ["gpt-5", "/missing/b/a.gguf", "./b/a.gguf", "b/a.gguf", "C:/b/a.gguf", "~no-such-user/b/a.gguf", "a" * 300],
)
def test_a_reference_to_nothing_names_the_setting(hub, reference):
    with pytest.raises(ModelError, match="LLM_MODEL"):
        chat_model(reference)
    assert hub.downloads == []


def test_starts_that_coincide_download_once(hub):
    with ThreadPoolExecutor(4) as pool:
        paths = set(pool.map(lambda _: store.downloaded("owner/repo", "a.gguf"), range(4)))
    assert [path.read_text() for path in paths] == ["GGUF"]
    assert len(hub.downloads) == 1


def test_a_full_disk_leaves_no_half_model():
    def fill_the_disk(fetch, target):
        fetch("weights")
        target.write_text("GG")
        raise OSError(28, "No space left on device")

    with pytest.raises(ModelError, match="No space left"):
        store.converted("owner/repo", fill_the_disk)
    path = store.converted("owner/repo", lambda fetch, target: target.write_text("GGUF"))
    assert path.read_text() == "GGUF"
    assert not list(path.parent.rglob("weights"))
