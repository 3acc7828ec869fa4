"""Whatever one server has begun, another can go on with."""

import io
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image

from tests.players import data, error, history, small_talk, until
from tests.production.witness import in_mid_reply


@pytest.fixture
def here(cluster, witness):
    return witness.via(cluster.first)


@pytest.fixture
def there(cluster, witness):
    return witness.via(cluster.second)


def test_a_running_turn_holds_its_soulmate_and_its_repeat_waits_for_it(cluster, here, there):
    with ThreadPoolExecutor() as pool, in_mid_reply(cluster.model, lambda: here.tell("once")) as turn:
        repeat = pool.submit(there.tell, "once")
        assert error(there.tell("another"), 409)["code"] == "TURN_IN_PROGRESS"
        error(there.undo(), 409)
    assert data(repeat.result()) == data(turn.result())
    assert len(cluster.model.calls) == 2
    there.check()


def test_racing_turns_each_see_all_that_came_before(cluster, here, there):
    cluster.model.calls.clear()
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda n: (here, there)[n % 2].insist(f"message {n}"), range(6)))
    assert [len(call.messages) for call in cluster.model.calls] == [4, 6, 8, 10, 12, 14]
    here.check()


def test_a_reply_is_picked_up_from_another_server(cluster, here, there):
    with in_mid_reply(cluster.model, lambda: here.tell("tell me")) as turn:
        [(turn_id,)] = cluster.query("SELECT MAX(id) FROM chatlog_turn")
        request = there.http.build_request("GET", f"{there.path}/turns/{turn_id}/stream")
        picked_up = there.http.send(request, stream=True)
    events = picked_up.read().decode()
    assert events.count(data(turn.result())["aiMessage"]) == 2
    assert [line for line in events.splitlines() if line.startswith("event")] == ["event: delta", "event: done"]


def test_a_limit_that_is_reached_on_one_server_holds_on_the_other(here, there):
    def is_refused(player, tries):
        return any(player.http.post(player.path + "/memory/restore").status_code == 429 for _ in range(tries))

    assert is_refused(here, 50)
    assert is_refused(there, 2)  # one try may have come free since


def test_an_off_the_record_chat_moves_between_servers_and_never_reaches_the_database(cluster, here, there):
    chat = {"conversationId": data(here.quick("only between us", offTheRecord=True))["conversationId"]}

    def keyed(player):
        return player.http.post(
            "/api/chat/soulmate", json={"message": "and this"} | chat, headers={"Idempotency-Key": "1"}
        )

    with in_mid_reply(cluster.model, lambda: keyed(there)) as turn:
        error(here.quick("too early", **chat), 409)
    assert data(turn.result()) == data(keyed(here))
    assert "only between us" in cluster.model.calls[-1].text
    session = f"/api/chat/soulmate/sessions/{chat['conversationId']}"
    assert len(data(here.http.get(session))) == 4
    for table, column in (("chatlog_chatlog", "message"), ("chatmemory_storedmessage", "content")):
        assert not cluster.query(f"SELECT 1 FROM {table} WHERE {column} = 'only between us'")
    data(here.http.delete(session))
    assert data(there.http.get(session)) == []


def test_a_portrait_is_served_by_a_server_that_never_saw_the_upload(here, there):
    Image.new("RGB", (64, 64), "teal").save(file := io.BytesIO(), "PNG")
    data(here.http.post(here.path + "/portrait", files={"file": ("me.png", file.getvalue())}))
    assert Image.open(io.BytesIO(there.http.get(there.path + "/portrait").content)).format == "WEBP"


def test_a_memory_forgotten_on_one_server_leaves_the_others_recall(cluster, here, there):
    def recalled():
        there.say("Do you remember what my iguana is called?")
        return "Bartholomew" in cluster.model.calls[-1].text

    data(here.upload(history("My iguana is called Bartholomew", "> How grand", *small_talk(12))), 201)
    until(lambda: not here.memory()["indexing"], 90)
    assert recalled()
    told = next(row for row in here.logs()["logs"] if "Bartholomew" in row["message"])
    data(here.http.delete(f"{here.path}/turns/{told['turnId']}/memory"))
    assert not recalled()
