"""One turn, through the real server: claimed once, run detached, committed whole."""

import threading
import unicodedata
from concurrent.futures import ThreadPoolExecutor, wait
from datetime import timedelta

import pytest
from django.db import OperationalError
from django.utils import timezone

from chatlog import leases
from chatlog.models import Conversation, Turn
from chatlog.tasks import close_abandoned_turns
from chatmemory.advisors.retry import RetryAdvisor
from chatmemory.memory import WindowMemory
from chatmemory.providers import get_provider
from chatmemory.tasks import index_due
from soulmates.models import Soulmate
from soulmates.turns import runner
from soulmates.turns.soulmate import MessageJob
from tests.fakes.model_server import Reply
from tests.players import data, error, history, small_talk, until

LONG = "A reply that is long enough to be caught in the middle. " * 4


@pytest.fixture(autouse=True)
def _no_pauses(monkeypatch):
    monkeypatch.setattr(RetryAdvisor, "first_pause", 0)
    monkeypatch.setattr(runner, "STORAGE_PAUSES", (0, 0))


def test_the_model_gets_a_stable_system_message_the_window_and_the_new_text(player, model):
    model.default = Reply("Hello 💩", delta=5)
    for text in ("one", "two", "three", "four", "five"):
        player.say(text)
    assert len({call.messages[0] for call in model.calls}) == 1
    system, *window, (_, last) = model.calls[1].messages
    assert "pottery" in system[1]
    assert window == [("user", "one"), ("assistant", "Hello 💩")]
    assert last.endswith("\n\ntwo")
    assert ["getting closer" in call.text for call in model.calls] == [False] * 4 + [True]


@pytest.mark.parametrize(
    "text", ["{,}", "{{ 7*7 }} {% x %} {name} {user}", "<b>&amp; %s \\n", "습\u2028💩", "a" * 4000], ids=range(5)
)
def test_text_stays_text(player, model, text):
    player.create(name=text[:50].replace("\u2028", ""))
    assert player.say(text)["userMessage"] == player.log()[0] == text
    assert model.calls[0].messages[-1][1].endswith(text)
    assert player.soulmate()["name"] in model.calls[0].messages[0][1]


def test_text_is_trimmed_and_composed(player):
    assert player.say(unicodedata.normalize("NFD", f" {'한' * 4000}\n"))["userMessage"] == "한" * 4000


def test_bad_input_names_its_field_and_stores_nothing(player, model):
    for text in ("", " \n", "a" * 4001, "a\0", "\ud800", 5, None, ["a"]):
        assert "userMessage" in error(player.send(text), 400)["fields"]
    for body in (b"{", b"[]", b"[" * 100_000, b"\xff", b'{"soulmateId": 1e999}'):
        error(player.http.post("/api/chat", content=body, headers={"Content-Type": "application/json"}), 400)
    assert (model.calls, Turn.objects.count()) == ([], 0)


def test_affection_is_clamped_and_badges_come_once(player, model):
    model.script = [Reply(delta=delta) for delta in (-2, 50, 5, -50, 5)]
    turns = [player.say("ㅋㅋ") for _ in range(5)]
    assert [(t["affectionDelta"], t["affectionScore"], t["level"]) for t in turns] == [
        (-2, 0, 1),
        (5, 5, 1),
        (5, 10, 2),
        (-5, 5, 1),
        (5, 10, 2),
    ]
    assert [turn["newBadges"] for turn in turns] == [["FIRST_CHAT"], [], ["AFFECTION_10"], [], []]


def test_a_reply_with_only_the_three_fields_is_usable_and_extra_choices_are_dropped(player, model):
    model.script = [
        Reply(raw='{"affectionDelta": 1, "choices": ["a", "a", " ", "b", "c", "d", "e"], "aiMessage": "Hi"}')
    ]
    turn = player.say("Hi")
    assert (turn["choices"], turn["emotion"]) == (["a", "b", "c", "d"], "neutral")


def test_the_log_records_how_the_turn_went(player, model):
    model.script = [Reply(status=503)]
    turn = Turn.objects.get(pk=player.say("Hi")["id"])
    assert (turn.outcome, turn.model, turn.prompt_version, turn.model_calls) == ("ok", "fake", "v1", 2)
    assert min(turn.prompt_tokens, turn.completion_tokens) > 0
    assert 0 <= turn.first_word_ms <= turn.total_ms


def test_text_streams_at_once_and_a_broken_stream_is_taken_back(player, model):
    gate = threading.Event()
    model.script = [Reply(LONG, hold=gate, hold_at=0.4, end="cut"), Reply('습\u2028"ok"', split_bytes=True)]
    events = player.stream("Hi")
    assert next(events)[0] == "delta"
    gate.set()
    *rest, (last, turn) = events
    after_reset = rest[[name for name, _ in rest].index("reset") + 1 :]
    assert (last, "".join(body["text"] for _, body in after_reset)) == ("done", turn["aiMessage"])
    assert player.log() == ["Hi", '습\u2028"ok"']


@pytest.mark.parametrize(
    ("fault", "code", "calls"),
    [
        (Reply(status=500), "AI_UNAVAILABLE", 3),
        (Reply(status=401, error="sk-123"), "AI_SERVICE_ERROR", 1),
        (Reply(hold=threading.Event()), "REQUEST_TIMEOUT", 1),
    ],
)
def test_a_failure_leaves_no_trace_but_for_staff_and_frees_the_key(player, model, configure, fault, code, calls):
    configure(timeout=1.5)
    model.default = fault
    answer = player.send("first", "key")
    assert (error(answer, 502)["code"], len(model.calls), "sk-123" in answer.text) == (code, calls, False)
    assert (player.log(), player.window(), player.soulmate()["affectionScore"]) == ([], [], 0)
    assert Turn.objects.get().outcome == "failed"
    model.default = Reply()
    assert player.say("second", "key")["userMessage"] == "second"
    assert "first" not in model.calls[-1].messages[-1][1]


@pytest.mark.parametrize(("fault", "outcome"), [(Reply(raw="not JSON"), "fallback"), (Reply(end="refusal"), "blocked")])
def test_a_stand_in_reply_shows_in_the_log_and_nowhere_else(player, model, fault, outcome):
    model.default = fault
    turn = player.say("Hi")
    assert (turn["outcome"], turn["affectionScore"], turn["newBadges"]) == (outcome, 0, [])
    assert (player.log(), player.window()) == (["Hi", turn["aiMessage"]], [])


def test_a_reply_outlives_its_client_and_can_be_picked_up(player, model):
    gate = threading.Event()
    model.script = [Reply(LONG, hold=gate)]
    events = player.stream("Hi")
    next(events)
    events.close()
    running = player.logs()["running"]
    assert (running["userMessage"], player.log()) == ("Hi", [])
    path = f"{player.path}/turns/{running['turnId']}/stream"
    again = player.events("GET", path)
    first = next(again)
    gate.set()
    for events in ([first, *again], list(player.events("GET", path))):
        assert "".join(body["text"] for name, body in events if name == "delta") == events[-1][1]["aiMessage"] == LONG


def test_a_second_tab_is_refused_and_a_repeat_waits_for_the_first(player, model):
    gate = threading.Event()
    model.script = [Reply(hold=gate)]
    with ThreadPoolExecutor() as pool:
        repeats = [pool.submit(player.say, "Hi", "key") for _ in range(4)]
        until(lambda: model.calls)
        assert error(player.send("other tab"), 409)["code"] == "TURN_IN_PROGRESS"
        error(player.undo(), 409)
        assert not wait(repeats, 0.3).done
        gate.set()
    assert [repeat.result() for repeat in repeats] == [player.say("Hi", "key")] * 4
    assert (len(model.calls), len(player.log())) == (1, 2)


def test_a_key_belongs_to_its_player(new_player):
    assert new_player().say("mine", "key")["id"] != new_player().say("yours", "key")["id"]


def test_many_senders_at_once_lose_and_double_nothing(player):
    def send(n):
        return until(lambda: player.send(f"message {n}").status_code != 409)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(send, range(10)))
    assert sorted(player.log()[::2]) == [f"message {n}" for n in range(10)]
    assert (player.window(), player.soulmate()["affectionScore"]) == (player.log(), 10)


def crashed_job(player, key=""):
    job = MessageJob(Soulmate.objects.get(pk=player.soulmate_id), "lost", key)
    job.claim()
    return job


def test_a_repeat_takes_over_from_a_crashed_turn_once_its_lease_runs_out(player):
    crashed_job(player, "key")
    error(player.send("too early"), 409)
    Conversation.objects.update(lease_until=timezone.now() + timedelta(seconds=0.5))
    player.say("again", "key")
    assert list(Turn.objects.order_by("pk").values_list("outcome", flat=True)) == ["failed", "ok"]


def test_a_holder_whose_lease_has_passed_on_cannot_commit(player):
    job = crashed_job(player)
    Conversation.objects.update(lease_until=timezone.now() - timedelta(minutes=2))
    close_abandoned_turns()
    assert Turn.objects.get().outcome == "failed"
    with pytest.raises(leases.Gone):
        job.lease.release()


@pytest.mark.parametrize(("failures", "stored"), [(1, 1), (9, 0)])
def test_a_commit_that_fails_halfway_is_stored_whole_or_not_at_all(player, monkeypatch, failures, stored):
    add, left = WindowMemory.add, [OperationalError("disk full")] * failures

    def flaky(*arguments):
        add(*arguments)
        if left:
            raise left.pop()

    monkeypatch.setattr(WindowMemory, "add", flaky)
    assert player.send("Hi").status_code == (200 if stored else 503)
    assert (len(player.log()), len(player.window()), player.soulmate()["affectionScore"]) == (
        2 * stored,
        2 * stored,
        stored,
    )
    left.clear()
    player.say("and the conversation is free")


def test_a_reset_during_a_turn_keeps_that_turn_out_of_memory_for_good(player, model):
    gate = threading.Event()
    model.script = [Reply(hold=gate)]
    with ThreadPoolExecutor() as pool:
        turn = pool.submit(player.say, "a secret")
        until(lambda: model.calls)
        data(player.http.delete(player.path + "/memory"))
        gate.set()
    data(player.http.post(player.path + "/memory/restore"))
    assert (turn.result()["outcome"], len(player.log()), player.window()) == ("ok", 2, [])


def test_a_turn_does_not_revive_a_deleted_soulmate(player, model):
    gate = threading.Event()
    model.script = [Reply(hold=gate)]
    with ThreadPoolExecutor() as pool:
        turn = pool.submit(player.send, "Hi")
        until(lambda: model.calls)
        data(player.http.delete(player.path))
        gate.set()
    assert error(turn.result(), 404)["code"] == "SOULMATE_NOT_FOUND"
    assert not Turn.objects.filter(outcome="ok").exists()


@pytest.mark.parametrize(("long_term", "queries"), [(False, 17), (True, 20)])
def test_a_turn_costs_the_same_queries_however_long_the_history(player, configure, count_queries, long_term, queries):
    configure(long_term=long_term)
    counts = []
    for turns in (20, 600):
        player.create()
        data(player.upload(history("my cat is Nabi", *small_talk(turns))), 201)
        index_due()
        player.say("warming up with my cat")
        with count_queries() as run:
            player.say("what is my cat called?")
        counts.append(len(run))
    assert counts == [queries, queries]


def test_the_demo_model_is_never_asked_in_a_crisis(player, model):
    get_provider().demo = True
    data(player.http.post(player.path + "/memory/facts", json={"text": "I have a cat"}), 201)
    *deltas, (_, turn) = player.stream("I want to end my life")
    assert not turn["remembered"]
    assert (turn["outcome"], turn["choices"], turn["notices"][0]["kind"], model.calls) == ("fallback", [], "crisis", [])
    assert deltas == [("delta", {"text": turn["aiMessage"]})]
    assert "glad you told me" in turn["aiMessage"]


def test_a_repeated_key_does_not_show_a_deleted_soulmates_turn(player):
    player.say("a secret", "key")
    data(player.http.delete(player.path))
    player.create()
    error(player.send("Hi", "key"), 404)


def test_even_a_body_that_is_too_large_to_read_gets_the_chat_errors_shape(player):
    assert error(player.send("a" * 2_000_000), 413)["notices"] == []


def test_each_player_is_refused_in_their_own_language(new_player):
    messages = [error(new_player(language=code).send("a" * 4001), 400)["message"] for code in ("en", "ko", "en")]
    assert ["too long" in message for message in messages] == [True, False, True]
