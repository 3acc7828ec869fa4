import signal
import subprocess
import sys
import time

import httpx
import psutil
import pytest

from chatmemory.errors import ModelError
from chatmemory.llama.server import LlamaServer
from tests.fakes.small_model import small_model_path

PARENT = """
import pathlib, sys
from chatmemory.llama.server import LlamaServer
server = LlamaServer(pathlib.Path(sys.argv[1]), context_tokens=256)
server.start()
print(server.pid, "django" in sys.modules, flush=True)
input()
"""


@pytest.fixture(scope="module")
def server():
    server = LlamaServer(small_model_path(), context_tokens=256)
    yield server
    server.stop()


def call(server, method, path, key=None, **options):
    address = server.start()
    headers = {"Authorization": f"Bearer {key or address.key}", "Origin": "https://page.example"}
    return httpx.request(method, address.url.removesuffix("/v1") + path, headers=headers, trust_env=False, **options)


def alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_the_converted_model_still_knows_english(server):
    body = {"prompt": "Monday, Tuesday, Wednesday, Thursday,", "temperature": 0, "max_tokens": 3}
    assert call(server, "POST", "/v1/completions", json=body).json()["choices"][0]["text"] == " Friday, Saturday"


def test_it_is_closed_to_everyone_else(server):
    assert call(server, "POST", "/v1/completions", key="wrong", json={"prompt": "a"}).status_code == 401
    assert not call(server, "GET", "/").is_success
    assert not call(server, "GET", "/slots").is_success
    assert call(server, "GET", "/health").headers["access-control-allow-origin"] not in ("*", "https://page.example")
    child = psutil.Process(server.pid)
    assert {connection.laddr.ip for connection in child.net_connections()} == {"127.0.0.1"}
    assert server.address.key not in str([child.cmdline(), child.environ(), server.address])


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals")
def test_it_outlasts_stop_signals(server):
    address = server.start()
    for number in (signal.SIGINT, signal.SIGTERM):
        psutil.Process(server.pid).send_signal(number)
    time.sleep(0.2)
    assert call(server, "POST", "/v1/completions", json={"prompt": "a", "max_tokens": 1}).is_success
    assert server.address == address


def test_it_dies_with_a_parent_that_is_killed():
    command = [sys.executable, "-c", PARENT, small_model_path()]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as parent:
        pid, imported_django = parent.stdout.readline().split()
        child = psutil.Process(int(pid))
        assert alive(child)
        parent.kill()
    deadline = time.monotonic() + 10
    while alive(child) and time.monotonic() < deadline:
        time.sleep(0.02)
    assert not alive(child)
    assert imported_django == "False"


def test_a_file_that_is_no_model_gets_a_one_line_error(tmp_path):
    path = tmp_path / "notes.gguf"
    path.write_text("not a model")
    with pytest.raises(ModelError, match=r"^llama.cpp could not load .*notes.gguf: .*GGUF.*$"):
        LlamaServer(path, context_tokens=256).start()


def test_a_child_that_cannot_be_started_is_a_model_error(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "removed-by-an-upgrade"))
    with pytest.raises(ModelError, match="could not be started"):
        LlamaServer(tmp_path / "model.gguf", context_tokens=256).start()
