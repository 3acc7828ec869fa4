import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from django.core.cache.backends import base, locmem

from chatlog.models import Conversation
from soulmates.turns import offrecord
from tests.fakes.model_server import Reply
from tests.players import data, error, until

both_ways = pytest.mark.parametrize("off", [False, True], ids=["on the record", "off the record"])


def session(conversation_id):
    return f"/api/chat/soulmate/sessions/{conversation_id}"


@both_ways
def test_a_conversation_is_remembered_for_its_owner_and_can_be_emptied(player, new_player, model, off):
    mine = data(player.quick("one", mood="sleepy", offTheRecord=off))["conversationId"]
    assert "sleepy" in model.calls[-1].text
    data(player.quick("two", conversationId=mine))
    assert [row["content"] for row in data(player.http.get(session(mine)))] == ["one", "Reply 1.", "two", "Reply 2."]
    outsider = new_player()
    for given in (mine, str(uuid.uuid4()), "nonsense"):
        error(outsider.quick("Hi", conversationId=given), 404)
        error(outsider.http.delete(session(given)), 404)
    data(player.http.delete(session(mine)))
    data(player.quick("three", conversationId=mine))
    assert len(model.calls[-1].messages) == 2


@both_ways
def test_one_turn_at_a_time_and_a_key_is_one_turn(player, model, off):
    def send(key, **fields):
        body = {"message": "Hi", "offTheRecord": off} | fields
        return player.http.post("/api/chat/soulmate", json=body, headers={"Idempotency-Key": key})

    gate = threading.Event()
    model.script = [Reply(status=400), Reply(), Reply(hold=gate)]
    error(send("a"), 502)
    first = data(send("a"))
    assert data(send("a")) == first
    with ThreadPoolExecutor() as pool:
        twins = [pool.submit(send, "b", conversationId=first["conversationId"]) for _ in range(2)]
        until(lambda: len(model.calls) == 3)
        error(send("c", conversationId=first["conversationId"]), 409)
        gate.set()
    assert data(twins[0].result()) == data(twins[1].result())
    assert len(model.calls) == 3


@pytest.mark.parametrize("reply", [Reply(), Reply(end="refusal")], ids=["remembered", "blocked"])
def test_off_the_record_writes_no_conversation_and_can_be_erased(player, model, count_queries, reply):
    model.default = reply
    with count_queries() as run:
        mine = data(player.quick("Hi", offTheRecord=True))["conversationId"]
    assert [sql for sql in run if "chatlog" in sql or "chatmemory" in sql] == []
    offrecord.erase(uuid.UUID(player.id))
    error(player.http.get(session(mine)), 404)


def test_asking_for_off_the_record_is_never_quietly_recorded(player):
    mine = data(player.quick("one"))["conversationId"]
    assert "offTheRecord" in error(player.quick("two", conversationId=mine, offTheRecord=True), 400)["fields"]


def test_earlier_conversations_are_listed_and_erasable(player, model):
    mine = data(player.quick("one"))["conversationId"]
    model.script = [Reply(status=400)]
    error(player.quick("failed"), 502)
    assert [row["firstMessage"] for row in data(player.http.get("/api/chat/soulmate/sessions"))["sessions"]] == ["one"]
    assert len(data(player.http.get(session(mine) + "/logs"))["logs"]) == 2
    data(player.http.delete(session(mine) + "/logs"))
    error(player.quick("two", conversationId=mine), 404)


def test_a_link_cannot_speak_for_a_signed_in_browser(player, client, model):
    assert data(player.http.get("/api/chat/soulmate", params={"message": "Hi", "userId": 7}))["reply"]["aiMessage"]
    client.force_login(Conversation.objects.first().player)
    assert client.get("/api/chat/soulmate", {"message": "Hi"}).status_code == 401
    assert player.http.head("/api/chat/soulmate?message=Hi").status_code == 405
    assert len(model.calls) == 1


def test_a_failed_turn_does_not_keep_earlier_replies_beyond_the_hour(player, model, monkeypatch, settings):
    def pass_minutes(minutes):
        for module in (base, locmem):
            monkeypatch.setattr(module, "time", SimpleNamespace(time=lambda: time.time() + 60 * minutes))

    settings.CACHES = settings.CACHES | {"default": settings.CACHES["local"]}
    mine = data(player.quick("one", offTheRecord=True))["conversationId"]
    pass_minutes(50)
    model.script = [Reply(status=400)]
    error(player.quick("two", conversationId=mine), 502)
    assert len(data(player.http.get(session(mine)))) == 2
    pass_minutes(61)
    error(player.http.get(session(mine)), 404)


def test_off_the_record_a_prompt_that_cannot_be_built_does_not_hold_the_conversation(player, monkeypatch):
    mine = data(player.quick("one", offTheRecord=True))["conversationId"]
    with monkeypatch.context() as patch:
        patch.setattr(offrecord, "quick_request", None)
        error(player.quick("two", conversationId=mine), 500)
    data(player.quick("two", conversationId=mine))
