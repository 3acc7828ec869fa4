import itertools
from datetime import timedelta

import pytest
from django.core.cache import caches
from django.test import RequestFactory
from django.utils import timezone

from aifriends.limits import rates
from aifriends.limits.throttling import scope_of
from aifriends.players.models import Player
from tests.aifriends.players.visitors import browser, guest
from tests.players import error


@pytest.fixture(autouse=True)
def _limits_on(settings):
    settings.RATE_LIMITS = True


def someone(days_old=0):
    return Player(date_joined=timezone.now() - timedelta(days=days_old))


def may(player, scope="turn", address="192.0.2.1", **headers):
    request = RequestFactory().post("/", REMOTE_ADDR=address, headers=headers)
    request.user = player
    try:
        rates.charge(request, scope)
    except rates.RateLimited:
        return False
    return True


def passes(attempts):
    return len(list(itertools.takewhile(bool, itertools.islice(attempts, 2000))))


def test_a_script_gets_429_with_the_helpline_and_can_still_repeat_and_read(player, model, clock):
    first = player.say("hello", key="first")
    assert passes(player.send("again").status_code == 200 for _ in itertools.count()) == 59
    refusal = player.send("I want to kill myself")
    assert (error(refusal, 429)["code"], refusal.headers["Retry-After"]) == ("RATE_LIMITED", "5")
    assert [notice["kind"] for notice in error(refusal, 429)["notices"]] == ["crisis"]
    assert (player.say("hello", key="first"), len(model.calls), len(player.log())) == (first, 60, 120)
    clock.advance(5)
    assert player.say("at last")


def test_a_keen_player_never_meets_the_limit(clock):
    player = someone()
    for _ in range(16 * 720):  # a turn every five seconds, all day
        assert may(player)
        clock.advance(5)


@pytest.mark.parametrize("turns_each", [1, 10, 50])
def test_a_script_that_makes_guests_is_stopped_and_its_neighbours_are_not(clock, turns_each):
    def script():
        while may(None, "guest"):
            player = someone()
            for _ in range(turns_each):
                clock.advance(0.1)
                yield may(player)

    assert 10 < passes(script()) < 200
    assert may(someone(days_old=2))
    assert may(someone(), address="192.0.2.2")


def test_a_hundred_regulars_can_share_one_address(clock):
    players = [someone(days_old=2) for _ in range(100)]
    for _ in range(20):
        assert all(map(may, players))
        clock.advance(10)


def test_repeats_leave_the_allowance_alone_and_have_an_end_of_their_own(clock):
    player = someone(days_old=2)
    assert passes(may(player, idempotency_key="one") for _ in itertools.count()) == 101
    assert passes(may(player, idempotency_key=str(n)) for n in itertools.count()) == 59
    assert not may(player, idempotency_key="59"), "a key that was refused is no repeat"


def test_off_means_off(settings):
    settings.RATE_LIMITS = False
    assert all(may(None, "guest") for _ in range(200))


def test_forgetting_a_player_leaves_only_the_addresses_buckets(clock):
    player = someone()
    for scope in ("turn", "export"):
        may(player, scope)
    assert len(caches["local"]._cache) == 4
    rates.forget(player)
    assert len(caches["local"]._cache) == 2


@pytest.mark.parametrize(
    ("client", "counted_as"),
    [
        ("192.0.2.1", "192.0.2.1"),
        ("::ffff:192.0.2.1", "192.0.2.1"),
        ("2001:db8:1:2:3:4:5:6", "2001:db8:1:2::/64"),
        ("fe80::1%eth0", "fe80::/64"),
        ("anything else", "unknown"),
    ],
)
def test_addresses_are_grouped_by_subscriber(client, counted_as):
    assert rates.address(RequestFactory().get("/", REMOTE_ADDR=client)) == counted_as


@pytest.mark.parametrize(
    ("line", "scope"),
    [
        ("POST /api/soulmates/import", "upload"),
        ("PUT /api/soulmates/1/portrait", "upload"),
        ("POST /api/soulmates/1/chat/import", "upload"),
        ("GET /api/soulmates/1/chat/import", "read"),
        ("POST /api/soulmates/1/memory/restore", "rebuild"),
        ("GET /api/players/me/export", "export"),
        ("GET /api/soulmates/1/card", "export"),
        ("POST /api/reports", "report"),
        ("DELETE /api/soulmates/1", "change"),
    ],
)
def test_costly_requests_have_limits_of_their_own(line, scope):
    assert scope_of(RequestFactory().generic(*line.split())) == scope


def test_pages_are_limited_too(db, clock, monkeypatch):
    monkeypatch.setitem(rates.LIMITS, "read", rates.Limit(address=rates.Rate(2, 60)))
    client = browser(guest())
    *passed, refusal = (client.get("/account/") for _ in range(3))
    assert [response.status_code for response in passed] == [200, 200]
    assert (refusal.status_code, refusal["Retry-After"]) == (429, "60")
    assert "try again in 60 s" in refusal.text
