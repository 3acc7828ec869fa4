import asyncio
import threading

import pytest

from chatmemory.conf import Options
from chatmemory.embeddings import base
from chatmemory.embeddings.expiring import ExpiringCache
from tests.chatmemory.recall.talks import Topical
from tests.players import until


@pytest.fixture
def embedder():
    return Topical(Options())


async def test_callers_share_one_embedding_of_the_live_message(embedder):
    first, second = await asyncio.gather(embedder.embed_live("cello"), embedder.embed_live("cello"))
    assert list(first) == list(second) == list(embedder.recent("cello"))
    assert embedder.texts == ["cello"]


async def test_a_stuck_embedder_keeps_one_turn_waiting_and_is_used_again_once_it_answers(embedder, monkeypatch):
    monkeypatch.setattr(base, "WAIT_SECONDS", 0.05)
    gate = threading.Event()
    embedder.meanwhile = gate.wait
    try:
        assert await embedder.embed_live("one") is None
        monkeypatch.setattr(base, "WAIT_SECONDS", 60)
        assert await asyncio.wait_for(embedder.embed_live("two"), 5) is None
    finally:
        gate.set()
    until(lambda: not embedder._slow)
    assert await embedder.embed_live("three") is not None
    assert embedder.texts == ["one", "three"]


async def test_a_failed_embedder_rests_and_is_then_tried_again(embedder, monkeypatch):
    embedder.down = True
    assert await embedder.embed_live("one") is None
    until(lambda: not embedder._waiting)
    embedder.down = False
    assert await embedder.embed_live("one") is None
    assert (embedder.failed, embedder.texts) == (True, [])
    monkeypatch.setattr(base, "REST_SECONDS", 0)
    await embedder.embed_live("one")
    until(lambda: not embedder._waiting)
    assert await embedder.embed_live("one") is not None


async def test_an_embedder_that_crashes_does_not_fail_the_turn_or_log_its_text(embedder, caplog):
    def crash():
        raise RuntimeError(embedder.texts[-1])

    embedder.meanwhile = crash
    assert await embedder.embed_live("private words") is None
    assert embedder.failed
    assert "RuntimeError" in caplog.text
    assert "private" not in caplog.text


def test_an_idle_cache_lets_go_of_what_has_expired():
    released = threading.Event()

    class Value:
        def __del__(self):
            released.set()

    cache = ExpiringCache(10, 0.05)
    cache.put("key", Value())
    assert released.wait(5)
