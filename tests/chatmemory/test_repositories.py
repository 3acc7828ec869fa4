"""One suite for every store."""

import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from django.core.cache import caches
from django.db import connection

from chatmemory.messages import Message, Role, ToolCall
from chatmemory.repositories.cache import CacheRepository
from chatmemory.repositories.database import DatabaseRepository

NOON = datetime(2026, 5, 1, 12, tzinfo=UTC)


@pytest.fixture(params=["in-process", "redis"])
def cached(request, settings):
    return _cached(request, request.param, settings)


@pytest.fixture(params=["database", "in-process", "redis"])
def store(request, settings, transactional_db):
    return DatabaseRepository() if request.param == "database" else _cached(request, request.param, settings)


def _cached(request, kind, settings):
    backend = {"BACKEND": "django.core.cache.backends.locmem.LocMemCache", "LOCATION": "stores"}
    if kind == "redis":
        backend = {
            "BACKEND": "django.core.cache.backends.redis.RedisCache",
            "LOCATION": request.getfixturevalue("redis_url"),
        }
    settings.CACHES = settings.CACHES | {"store": backend}
    caches["store"].clear()
    return CacheRepository("store")


def said(text, turn="t", **fields):
    return Message(Role.USER, text, turn_id=turn, **fields)


def texts(messages):
    return [message.content for message in messages]


def test_order_is_that_of_saving_whatever_the_times_say(store):
    store.append("c", [said(str(n), said_at=NOON) for n in range(50)])
    store.append("c", [said("earlier", said_at=NOON - timedelta(days=1))])
    found = store.last("c", 100)
    assert texts(found) == [*map(str, range(50)), "earlier"]
    assert {message.said_at for message in found[:50]} == {NOON}
    assert texts(store.last("c", 2)) == ["49", "earlier"]


def test_all_four_roles_and_any_text_come_back_whole(store):
    call = ToolCall("call_1", "clock", '{"zone": "서울"}', "signature")
    messages = [
        Message(Role.SYSTEM, "{{ x }}"),
        Message(Role.USER, "습💩 " * 20_000),
        Message(Role.ASSISTANT, "", tool_calls=(call,)),
        Message(Role.TOOL, "noon ", tool_call_id="call_1"),
    ]
    store.append("c", messages)
    shape = [(m.role, m.content, m.tool_calls, m.tool_call_id) for m in store.last("c", 9)]
    assert shape == [(m.role, m.content, m.tool_calls, m.tool_call_id) for m in messages]


def test_conversations_are_listed_and_deleted_apart(store):
    store.append("a", [said("one")])
    store.append("b", [said("two")])
    assert sorted(store.conversations()) == ["a", "b"]
    assert store.conversations("b") == ["b"]
    store.delete("a")
    store.delete("never-there")
    assert (store.conversations(), store.last("a", 5), texts(store.last("b", 5))) == (["b"], [], ["two"])


def test_a_deleted_turn_goes_whole_and_its_sequences_are_not_reused(store):
    store.append("c", [said("keep", "1"), said("drop", "2"), said("drop too", "2")])
    assert texts(store.turn("c", "2")) == ["drop", "drop too"]
    store.delete_turn("c", "2")
    store.append("c", [said("new", "3")])
    assert [(message.content, message.sequence) for message in store.last("c", 9)] == [("keep", 1), ("new", 4)]


def test_writers_at_the_same_time_lose_and_interleave_nothing(store):
    def write(n):
        store.append("c", [said(f"{n}a", str(n)), said(f"{n}b", str(n))])
        connection.close()

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(write, range(30)))
    found = store.last("c", 100)
    assert [message.sequence for message in found] == list(range(1, 61))
    assert [message.turn_id for message in found[::2]] == [message.turn_id for message in found[1::2]]


def test_a_cached_conversation_expires(cached):
    cached.ttl = 1
    cached.append("c", [said("soon gone")])
    assert cached.conversations() == ["c"]
    time.sleep(1.1)
    assert (cached.last("c", 5), cached.conversations()) == ([], [])
