import threading

import pytest

from aifriends.privacy import cleanup
from tests.fakes.model_server import Reply
from tests.players import until
from tests.production.cluster import METRICS_TOKEN, get, scrape
from tests.production.witness import in_mid_reply


@pytest.fixture
def growth(site, settings):
    """How much a metric has grown since the test began."""
    settings.METRICS_TOKEN = METRICS_TOKEN
    before = scrape(site)
    return lambda name, **labels: scrape(site)(name, **labels) - before(name, **labels)


def test_there_are_no_metrics_until_a_token_is_set(site):
    assert get(site + "/metrics", Authorization="Bearer").status_code == 404


@pytest.mark.parametrize("given", ["", "Bearer", "Bearer wrong", f"Basic {METRICS_TOKEN}", "Bearer 열쇠".encode()])
def test_only_the_token_opens_them(growth, site, given):
    assert get(site + "/metrics", Authorization=given).status_code == 401


def test_a_turn_is_counted_and_timed(growth, player, model):
    with in_mid_reply(model, lambda: player.say("Hi")) as turn:
        assert growth("turns_in_flight") == 1
    turn.result()
    assert growth("turns_in_flight") == 0
    for name in ("turns_total", "first_word_seconds_count", "turn_seconds_count", "model_calls_total"):
        assert growth(name) == 1
    assert min(growth("tokens_total", kind=kind) for kind in ("prompt", "completion")) > 0
    until(lambda: growth("requests_total", method="POST", route="/api/chat", status="200") == 1)


@pytest.mark.parametrize(
    ("outcome", "reply", "options"),
    [
        ("blocked", Reply(), {"blocked_words": ["hi"]}),
        ("fallback", Reply(raw="no JSON"), {}),
        ("failed", Reply(status=401), {}),
        ("timeout", Reply(hold=threading.Event()), {"timeout": 0.2}),
    ],
)
def test_turns_are_counted_by_outcome(growth, player, model, configure, outcome, reply, options):
    configure(**options)
    model.default = reply
    player.send("Hi")
    assert (growth("turns_total", outcome=outcome), growth("turns_total"), growth("turns_in_flight")) == (1, 1, 0)


def test_no_label_holds_a_path_or_an_id(growth, site, player):
    for method, path in (("GET", "/my-diary"), ("PURGE", player.path), ("GET", f"/api/erasures/{player.id}")):
        player.http.request(method, path)
    until(lambda: growth("requests_total", method="other", route="/api/soulmates/<int:soulmate_id>") == 1)
    text = get(site + "/metrics", Authorization=f"Bearer {METRICS_TOKEN}").text
    assert not [word for word in ("my-diary", "PURGE", player.id) if word in text]


def test_the_backlog_shows_until_the_work_is_done(growth, player):
    player.http.delete("/api/players/me")
    assert (growth("backlog", work="erasure"), growth("last_success_timestamp_seconds", task="cleanup")) == (1, 0)
    cleanup.run()
    assert (growth("backlog", work="erasure"), growth("backlog_age_seconds", work="erasure")) == (0, 0)
    assert growth("last_success_timestamp_seconds", task="cleanup") > 0


@pytest.mark.parametrize(("given", "kept"), [("0123456789abcdef" * 2, True), ("my-diary-in-a-header", False)])
def test_a_request_id_is_taken_over_only_if_it_holds_no_words(site, given, kept):
    assert (get(site + "/healthz", **{"X-Request-ID": given}).headers["X-Request-ID"] == given) is kept
