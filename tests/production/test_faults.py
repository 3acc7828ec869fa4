"""What can go wrong around a cluster. test_proxy.py kills its web servers."""

import json
import signal
import threading
from concurrent.futures import ThreadPoolExecutor, wait

import psutil
import pytest

from tests.fakes.model_server import Reply
from tests.players import data, error, history, small_talk, until
from tests.production.cluster import health, paused, scrape
from tests.production.witness import Witness, in_mid_reply


def leaving(cluster):
    """The receipt of another player, who has asked to be erased."""
    player = Witness(cluster.url)
    player.insist("erase this")
    return player.erase()


def test_a_turn_outlives_a_crash_of_mysql(cluster, witness):
    other, receipt = Witness(cluster.url), leaving(cluster)
    with in_mid_reply(cluster.model, lambda: witness.tell("during")) as turn, cluster.mysql.down():
        assert [health(web) for web in cluster.webs] == [(503, "no database")] * 2
        assert error(other.tell("refused"), 503)["code"] == "STORAGE_UNAVAILABLE"
        assert other.http.get("/", headers={"Cookie": "sessionid=" + "a" * 32}).status_code == 503
        assert scrape(cluster.first.url)("database_up") == 0
    data(turn.result())
    assert [health(web) for web in cluster.webs] == [(200, "ok")] * 2
    other.check()
    witness.check(receipt, other.erase())


def test_a_turn_that_ends_while_mysql_is_away_is_stored_once(cluster, witness):
    with in_mid_reply(cluster.model, lambda: witness.tell("during")) as turn:
        cluster.mysql.stop()
    until(lambda: not cluster.model.open_streams)
    cluster.mysql.start()
    assert turn.result().status_code in (200, 503)  # by how long it took to come back
    cluster.age_leases()
    witness.insist("during")
    witness.check()


def test_nobody_notices_dropped_idle_connections(cluster, witness):
    for web in cluster.webs:
        with in_mid_reply(cluster.model, lambda web=web: witness.via(web).tell(f"to {web.port}")) as turn:
            assert cluster.mysql.drop_connections()
        data(turn.result())
        cluster.mysql.drop_connections()
        data(witness.via(web).tell(f"again to {web.port}"))
    witness.check()


def test_connections_that_drop_in_mid_query_never_store_a_turn_twice_or_in_part(cluster):
    players = [Witness(cluster.url) for _ in range(3)]
    with ThreadPoolExecutor() as pool:
        plays = [pool.submit(lambda each=each: [each.tell(f"message {n}") for n in range(8)]) for each in players]
        while wait(plays, timeout=0.05).not_done:
            cluster.mysql.drop_connections()
    cluster.age_leases()
    for player, play in zip(players, plays, strict=True):
        play.result()
        for n in range(8):
            player.insist(f"message {n}")
        player.check()


def test_a_read_only_database_is_unhealthy(cluster):
    cluster.query("SET GLOBAL read_only = ON")
    try:
        assert health(cluster.first) == (503, "read-only database")
    finally:
        cluster.query("SET GLOBAL read_only = OFF")


def test_without_redis_only_off_the_record_chat_and_background_work_wait(cluster, witness):
    chat = data(witness.quick("between us", offTheRecord=True))["conversationId"]
    with cluster.redis.down():
        assert [health(web) for web in cluster.webs] == [(200, "ok")] * 2
        assert error(witness.quick("more", conversationId=chat), 503)["code"] == "STORAGE_UNAVAILABLE"
        assert error(witness.quick("anew", offTheRecord=True), 503)["code"] == "STORAGE_UNAVAILABLE"
        assert error(witness.http.get("/api/players/me/export"), 503)["code"] == "STORAGE_UNAVAILABLE"
        data(witness.tell("during"))
        data(witness.quick("on the record"))
        importer = Witness(cluster.url)
        data(importer.upload(history(*small_talk(2))), 201)
        receipt = importer.erase()
    error(witness.quick("more", conversationId=chat), 404)
    witness.check(receipt)
    until(lambda: not witness.memory()["indexing"], 90)


def test_a_redis_that_hangs_stops_no_turn_on_the_record(cluster, witness):
    with paused(psutil.Process(cluster.redis.process.pid)):
        data(witness.tell("during"))
        assert error(witness.quick("between us", offTheRecord=True), 503)["code"] == "STORAGE_UNAVAILABLE"
    witness.check()


def test_a_flushed_redis_loses_no_work(cluster, witness):
    with in_mid_reply(cluster.model, lambda: witness.tell("during")) as turn, cluster.redis.client() as redis:
        receipt = leaving(cluster)
        redis.flushall()
    data(turn.result())
    witness.check(receipt)


def test_the_work_of_a_killed_worker_is_taken_up_again(cluster, witness):
    reader, gate = Witness(cluster.url), threading.Event()
    cluster.model.background_default = Reply(hold=gate, hold_at=0)
    data(reader.upload(history("My secret diary", "> I see", *small_talk(40))), 201)
    until(lambda: any("My secret diary" in call.text for call in cluster.model.background_calls), 90)
    cluster.worker.kill()
    cluster.model.background_default = Reply("They made small talk.")
    data(witness.tell("with no worker"))
    receipt = leaving(cluster)
    metrics = scrape(cluster.first.url)
    assert min(metrics("backlog", work="erasure"), metrics("backlog", work="digest")) >= 1
    assert metrics("backlog_age_seconds", work="erasure") > 0

    cluster.age_leases()
    cluster.start()
    witness.check(receipt)
    until(lambda: (memory := reader.memory())["summary"] and not memory["indexing"], 90)
    assert len(reader.log()) == 82
    lines = (cluster.worker.output + cluster.beat.output).splitlines()
    entries = [json.loads(line) for line in lines if line and "Warm shutdown" not in line]  # that one is on stdout
    assert any(entry["request"].startswith("digest_due-") for entry in entries)
    assert "secret diary" not in cluster.worker.output


@pytest.mark.parametrize(
    "failure", [Reply(end="drop"), Reply(end="cut"), Reply(status=429, retry_after=0.1)], ids=["drop", "cut", "429"]
)
def test_a_failing_provider_leaves_no_trace(cluster, witness, failure):
    cluster.model.script = [failure] * 5
    assert error(witness.tell("lost"), 502)["code"] == "AI_UNAVAILABLE"
    data(witness.tell("answered at the third try"))
    witness.check()


def test_worker_and_beat_stop_cleanly(cluster, witness):
    witness.check(leaving(cluster))  # so both have finished starting
    for program in (cluster.worker, cluster.beat):
        process, before = program.processes[-1], program.output
        program.stop(signal.SIGTERM)
        assert process.returncode == 0
        assert "ERROR" not in program.output.removeprefix(before)
