import time
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest
import redis

from aifriends.limits import buckets
from aifriends.limits.buckets import Rate, take
from tests.processes import free_port


@pytest.fixture(params=["process", "redis"])
def bucket(request, settings):
    settings.REDIS_URL = request.getfixturevalue("redis_url") if request.param == "redis" else ""
    return lambda burst, per_hour=1: Rate(burst, per_hour).of(uuid.uuid4())


def test_a_burst_passes_and_the_next_learns_how_long_to_wait(bucket):
    three = [bucket(3, per_hour=60)]
    assert [take(three) for _ in range(3)] == [[0]] * 3
    for _ in range(2):  # a refusal costs nothing
        assert take(three) == [pytest.approx(55, abs=5)]


def test_it_refills(bucket):
    one = [bucket(1, per_hour=12_000)]
    take(one)
    time.sleep(take(one)[0] + 0.01)
    assert take(one) == [0]


def test_it_takes_from_all_or_none(bucket):
    small, large = bucket(1), bucket(2)
    assert [list(map(bool, take([small, large]))) for _ in range(3)] == [[False, False], [True, False], [True, False]]
    assert take([large]) == [0]


def test_tokens_put_back_never_overfill_it(bucket):
    two = [bucket(2)]
    take(two)
    take(two, -5)
    assert [any(take(two)) for _ in range(3)] == [False, False, True]


def test_threads_never_get_more_than_there_is(bucket):
    fifty = [bucket(50)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(take, [fifty] * 200)).count([0]) == 50


def test_redis_holds_only_hashes_that_expire(settings, redis_url):
    settings.REDIS_URL, server = redis_url, redis.from_url(redis_url)
    earlier = set(server.keys())
    take([Rate(5, 60).of("turn", "192.0.2.1", "mina")])
    [key] = set(server.keys()) - earlier
    assert bytes.fromhex(key.decode().removeprefix("limit:"))
    assert 0 < server.ttl(key) <= 60


def test_without_redis_requests_go_on_and_are_counted_here(settings, monkeypatch, caplog):
    settings.REDIS_URL = f"redis://127.0.0.1:{free_port()}/0"
    monkeypatch.setattr(buckets, "_redis_is_back_at", 0)
    two = [Rate(2, 1).of(uuid.uuid4())]
    assert [any(take(two)) for _ in range(3)] == [False, False, True]
    assert caplog.text.count("Redis failed") == 1
