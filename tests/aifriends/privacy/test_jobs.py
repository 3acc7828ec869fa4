"""Beat and a worker, for real."""

import sqlite3
from contextlib import closing

import pytest
from celery.beat import Service

from aifriends.celery import app
from tests.players import ApiPlayer, data, until


@pytest.mark.parametrize("broker", ["embedded", pytest.param("redis", marks=pytest.mark.own_servers)])
def test_beat_and_worker_clean_up_and_erase(program, tmp_path, request, broker):
    # Where nothing listens, so the first erasure is never queued and only beat can find it.
    app = program(REDIS_URL=f"unix://{tmp_path}/absent.sock").serve()
    idle, leaving, later = (ApiPlayer(app.url) for _ in range(3))
    for player, text in ((idle, "hello"), (leaving, "zebra"), (later, "quagga")):
        player.say(text)
    receipt = data(leaving.http.delete("/api/players/me"), 202)["receiptId"]
    app.kill()
    with closing(sqlite3.connect(app.data / "aifriends.sqlite3")) as database, database:
        database.execute("UPDATE chatmemory_conversation SET last_active_at = '2020-01-01 00:00:00'")

    def stored():
        return b"".join(path.read_bytes() for path in app.data.iterdir())

    def is_done(receipt):
        return data(idle.http.get(f"/api/erasures/{receipt}"))["status"] == "done"

    assert b"zebra" in stored()
    app.env["REDIS_URL"] = request.getfixturevalue("redis_url") if broker == "redis" else ""
    app.serve()
    for name in ("worker", "beat") if broker == "redis" else ():
        app.spawn(name)
    until(lambda: is_done(receipt) and idle.window() == [], 90)
    assert (b"zebra" in stored(), b"quagga" in stored(), len(idle.log())) == (False, True, 2)
    receipt = data(later.http.delete("/api/players/me"), 202)["receiptId"]
    until(lambda: is_done(receipt), 90)
    assert b"quagga" not in stored()
    processes = app.processes
    app.stop()
    assert [process.returncode for process in processes] == [0] * len(processes), app.output


def test_beat_sleeps_right_up_to_the_next_task():
    scheduler = Service(app, scheduler_cls=app.conf.beat_scheduler).get_scheduler(lazy=True)
    entry = scheduler.add(name="soon", task="none", schedule=100)
    assert 100 >= scheduler.tick() >= entry.is_due()[1]
