import logging
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from django.core.management import call_command

from aifriends.logs import PrivateFormatter
from soulmates import services
from tests.fakes.model_server import Reply
from tests.players import data, error, until


def test_waiting_turns_hold_no_thread(player, model):
    gate, ids = threading.Event(), []
    model.default = Reply(hold=gate)
    for _ in range(30):
        player.create()
        ids.append(player.soulmate_id)
    with ThreadPoolExecutor(30, thread_name_prefix="client") as pool:
        turns = [pool.submit(player.http.post, "/api/chat", json={"soulmateId": id, "userMessage": "Hi"}) for id in ids]
        until(lambda: len(model.calls) == 30)
        assert player.log() == []
        assert sum(thread.name.startswith("database") for thread in threading.enumerate()) <= 8
        gate.set()
    assert {data(turn.result())["outcome"] for turn in turns} == {"ok"}


def test_a_deferred_answer_keeps_the_middlewares_headers(player):
    headers = player.send("Hi").headers
    assert (headers["X-Content-Type-Options"], headers["Cache-Control"]) == ("nosniff", "no-store")


def test_every_api_error_is_in_the_envelope(player, site):
    assert error(player.http.get("/api/nothing"), 404)["code"] == "NOT_FOUND"
    error(player.http.put("/api/chat"), 405)
    error(player.http.post("/api/chat", data={"a": "form"}), 415)
    error(player.http.post("/api/chat/stream", json={}, headers={"Accept": "text/event-stream"}), 400)
    error(httpx.get(site + "/api/soulmates", trust_env=False), 401)


def test_a_crash_is_logged_without_the_players_text(player, monkeypatch, caplog):
    monkeypatch.setattr(services, "find", lambda *_: int("my " + "secret"))
    with caplog.at_level(logging.INFO):
        error(player.http.get(player.path, params={"q": "my secret"}), 500)
        until(
            lambda: any(
                record.name == "aifriends.access" and " 500 " in record.getMessage() for record in caplog.records
            )
        )
    for as_json in (False, True):
        output = "\n".join(
            PrivateFormatter(as_json).format(r) for r in caplog.records if not r.name.startswith("httpx")
        )
        assert "ValueError" in output
        assert "/api/soulmates/<int:soulmate_id> 500" in output
        assert "my secret" not in output


@pytest.mark.django_db
def test_the_openapi_schema_is_valid_and_complete(tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")
    assert "/api/chat/stream" in (tmp_path / "schema.yaml").read_text("utf-8")
