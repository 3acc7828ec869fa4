"""Faults of a lone `serve`, on SQLite and without Redis."""

import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from aifriends.serving import health as probe
from tests.fakes.model_server import Reply
from tests.fakes.small_model import small_model_path
from tests.players import data, error, until
from tests.production.cluster import get, health
from tests.production.witness import Witness, in_mid_reply


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_killed_server_frees_its_turn_and_finishes_its_erasure(program, model):
    app = program(LLM_TIMEOUT="4").serve()
    witness, leaver = Witness(app.url), Witness(app.url)
    witness.insist("before")
    with in_mid_reply(model, lambda: witness.tell("cut off")):
        receipt = leaver.erase()
        app.kill()
    app.serve()
    model.script = [Reply(hold=threading.Event())]
    assert error(Witness(app.url).tell("to a slow provider"), 502)["code"] == "REQUEST_TIMEOUT"
    witness.insist("cut off")
    witness.check(receipt)


@pytest.mark.skipif(not psutil.LINUX, reason="needs prlimit")
def test_a_full_disk_refuses_turns_until_there_is_room(program, model):
    app = program().serve()
    server, witness, other, leaver = psutil.Process(app.server.pid), *(Witness(app.url) for _ in range(3))
    witness.insist("before")
    room, receipt = server.rlimit(psutil.RLIMIT_FSIZE), leaver.erase()
    with in_mid_reply(model, lambda: witness.tell("during")) as turn:
        server.rlimit(psutil.RLIMIT_FSIZE, (0, room[1]))
        assert error(other.tell("refused"), 503)["code"] == "STORAGE_UNAVAILABLE"
        assert witness.log() == ["before", "Reply 1."]
    until(lambda: not model.open_streams)
    server.rlimit(psutil.RLIMIT_FSIZE, room)
    data(turn.result())
    other.check()
    witness.check(receipt)


def test_a_full_disk_under_sqlite_is_unhealthy(site, monkeypatch, settings):
    probe.warm_up()
    until(lambda: get(site + "/healthz").status_code == 200)
    monkeypatch.setattr(shutil, "disk_usage", lambda path, real=shutil.disk_usage: real(path)._replace(free=4096))
    on_sqlite = settings.DATABASES["default"]["ENGINE"].endswith("sqlite3")
    assert get(site + "/healthz").json() == {"status": "disk full" if on_sqlite else "ok"}


def test_a_killed_embedded_model_comes_back(program, tmp_path):
    file = shutil.copy(small_model_path(), tmp_path / "model.gguf")
    app = program(LLM_PROVIDER="embedded", LLM_MODEL=str(file), LLM_BASE_URL=None, LONG_TERM_MEMORY="off").serve()
    server, witness = psutil.Process(app.server.pid), Witness(app.url)

    [model] = server.children()
    idle = model.cpu_times().user
    with ThreadPoolExecutor() as pool:
        turn = pool.submit(witness.tell, "Tell me about your day.")
        until(lambda: model.cpu_times().user > idle + 0.1, 90)
        model.kill()
    data(turn.result())
    assert witness.log() == ["Tell me about your day.", data(turn.result())["aiMessage"]]

    hidden = file.rename(tmp_path / "hidden")
    server.children()[0].kill()
    until(lambda: health(app) == (503, "no model"), 90)
    hidden.rename(file)
    until(app.is_healthy, 90)
    witness.check()

    [model] = server.children()
    app.kill()
    until(lambda: has_ended(model))
    file.unlink()
