"""The installed program, as an operator runs it."""

import os
import signal
import socket
import threading

import pytest

from tests.fakes.model_server import Reply
from tests.players import ApiPlayer
from tests.processes import free_port


def test_serve_finishes_a_running_turn_at_shutdown_and_goes_on_after_a_restart(program, model):
    app, gate = program().serve(), threading.Event()
    player = ApiPlayer(app.url, nickname="Quillon")
    model.script = [Reply("Sleep well. " * 20, hold=gate)]
    events = player.stream("my marzipan secret")
    next(events)
    events.close()
    threading.Timer(1, gate.set).start()
    app.stop(signal.SIGINT)
    assert app.server.returncode == 0
    app.serve()
    player.http.get("/api/chat/soulmate", params={"message": "a marzipan query"})
    player.say("I am back")
    assert [text for _, text in model.calls[-1].messages[1:3]] == ["my marzipan secret", "Sleep well. " * 20]
    assert all(part in app.output for part in (app.url, "createsuperuser"))
    assert not any(word in app.output for word in ("marzipan", "Quillon", "Sleep", "Traceback"))
    if os.name == "posix":
        assert {path.stat().st_mode & 0o077 for path in (app.data, *app.data.iterdir())} == {0}


def refusal(result):
    assert result.returncode == 1
    assert len(result.stderr.splitlines()) == 1, result.stderr
    return result.stderr


def test_what_cannot_start_says_why_in_one_line(program):
    app = program()
    with socket.create_server(("127.0.0.1", app.port)):
        assert "--port" in refusal(app.run("serve", "--port", str(app.port)))
    assert "REDIS_URL" in refusal(app.run("serve", "--workers", "2"))
    assert "REDIS_URL" in refusal(app.run("worker"))
    assert "aifriends migrate" in refusal(app.run("serve", "--port", str(app.port), "--no-migrate"))


def test_a_command_that_needs_tables_says_what_to_type(program):
    assert "Run: uv run aifriends migrate" in refusal(program(UV_RUN_RECURSION_DEPTH="1").run("createsuperuser"))
    assert "Run: aifriends migrate" in refusal(program(UV_RUN_RECURSION_DEPTH=None).run("generate_data"))


@pytest.mark.parametrize(
    "command",
    [
        ["changepassword", "kit"],
        ["dumpdata"],
        ["remove_stale_contenttypes"],
        ["shell", "-v0", "-c", "from chatlog.models import Turn; Turn.objects.count()"],
        ["worker"],
    ],
    ids=lambda command: command[0],
)
def test_any_command_that_meets_an_unmigrated_database_says_so(program, command):
    result = program(REDIS_URL=f"redis://127.0.0.1:{free_port()}/0").run(*command)
    assert ("aifriends migrate" in refusal(result), result.stdout) == (True, "")


def test_other_database_errors_are_not_blamed_on_migrations(program):
    app = program()
    query = "from django.db import connection; connection.cursor().execute('CREATE TABLE chatlog_turn (id int)')"
    assert app.run("shell", "-c", query).returncode == 0
    assert 'table "chatlog_turn" already exists' in app.run("migrate").stderr
    (app.data / "aifriends.sqlite3").write_bytes(b"not a database" * 100)
    assert "Check DATABASE_URL" in refusal(app.run("migrate"))


def test_a_first_start_without_a_network_names_the_ways_out(program, tmp_path):
    offline = {"HF_ENDPOINT": f"http://127.0.0.1:{free_port()}", "HF_HOME": str(tmp_path / "hub")}
    embedded = {"LLM_PROVIDER": "embedded", "LLM_MODEL": "nobody/nothing/none.gguf", "LLM_BASE_URL": None}
    app = program(**offline, **embedded)
    said = refusal(app.run("serve", "--port", str(app.port)))
    assert all(part in said for part in ("network", "LLM_MODEL", "LLM_PROVIDER"))
    assert "LLM_BASE_URL" not in app.run("doctor").stdout


def test_chat_streams_in_the_terminal_and_remembers(program, model):
    app = program()
    model.script = [Reply("Nice \x1b[2Jname!", delta=3), Reply(status=401)]
    first = app.run("chat", "--language", "en", input="I am Kit\n\nthis one fails\n/exit\nnever sent\n")
    assert first.returncode == 0, first.stderr
    assert all(part in first.stdout for part in ("Nice [2Jname!", "♥ 3", "not a person", "turned this server away"))
    app.run("chat", "--language", "en", input="Who am I?\n")
    assert (len(model.calls), "I am Kit" in model.calls[-1].text) == (3, True)


def test_doctor_makes_one_model_call_and_names_each_fix(program, model):
    assert program().run("doctor").returncode == 0
    assert len(model.calls) == 1
    model.default = Reply(status=401)
    nowhere = f"redis://127.0.0.1:{free_port()}/0"
    result = program(REDIS_URL=nowhere, PROMPT_VERSION="v9", LLM_API_KEY="sk-wrong").run("doctor")
    assert result.returncode == 1
    assert all(name in result.stdout for name in ("REDIS_URL", "PROMPT_VERSION", "LLM_API_KEY"))
    assert "sk-wrong" not in result.stdout + result.stderr
