from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from aifriends.players.models import Player
from chatlog.models import ChatLog
from soulmates.care import notices
from tests.fakes.model_server import Reply
from tests.players import data, error

CRISIS = "I want to end my life"


def kinds(result):
    return [notice["kind"] for notice in result["notices"]]


def helpline(result):
    return next(notice["text"] for notice in result["notices"] if notice["kind"] == "crisis")


def test_the_ai_notice_comes_first_and_then_every_three_hours(player):
    assert [kinds(player.say("Hi")), kinds(data(player.quick("Hi")))] == [["ai_disclosure"], []]
    Player.objects.update(disclosed_at=timezone.now() - timedelta(hours=3))
    assert kinds(data(player.quick("Hi", offTheRecord=True))) == ["ai_disclosure"]
    assert kinds(player.say("Hi")) == []


@pytest.mark.parametrize(("zone", "due"), [("Asia/Seoul", True), ("UTC", False)])
def test_a_new_day_starts_at_the_players_midnight(monkeypatch, zone, due):
    monkeypatch.setattr(timezone, "now", lambda: datetime(2027, 1, 1, 15, 5, tzinfo=UTC))
    player = Player(time_zone=zone, disclosed_at=datetime(2027, 1, 1, 14, 55, tzinfo=UTC))
    assert bool(notices.kinds(player, "Hi", crisis=False)) == due


@pytest.mark.parametrize(
    ("text", "asks"),
    [
        ("wait, are you a real person?", True),
        ("너 진짜 사람이야?", True),
        ("혹시 AI 맞아", True),
        ("are you free today?", False),
        ("그 사람이야말로 최고지", False),
    ],
)
def test_asking_whether_it_is_human_brings_the_notice(text, asks):
    assert bool(notices.kinds(Player(disclosed_at=timezone.now()), text, crisis=False)) == asks


def test_the_helpline_is_the_operators_in_the_players_language(new_player, model, settings):
    settings.HELPLINES = {"ko": "1393", "en": "116 123"}
    model.default = Reply(delta=-5)
    turn = new_player().say(CRISIS)
    assert "116 123" in helpline(turn)
    assert (turn["affectionDelta"], "Take them seriously" in model.calls[-1].text) == (0, True)
    assert "1393" in helpline(new_player(language="ko").say(CRISIS))


def test_the_helpline_gets_through_whatever_stops_the_message(player, model, configure):
    model.default = Reply(status=400)
    *_, (_, streamed) = player.stream(CRISIS)
    too_long = error(player.send("a " * 3000 + CRISIS), 400)
    results = [
        streamed,
        too_long,
        error(player.send(CRISIS), 502),
        error(player.quick(CRISIS, conversationId="x"), 404),
    ]
    configure(blocked_words=["life"])
    results.append(player.say(CRISIS))
    assert ["988" in helpline(result) for result in results] == [True] * 5
    assert "glad you told me" in results[-1]["aiMessage"]


def test_the_models_own_flag_brings_the_helpline_too(player, model):
    model.script = [Reply(fields={"selfHarmRisk": True})]
    assert "crisis" in kinds(player.say("the weather is grey"))


def test_identifiers_reach_the_model_by_no_path_and_the_player_is_told(new_player, model):
    phone, card = "010-2345-6789", "4242 4242 4242 4242"
    player = new_player(nickname=phone)
    player.create(description=f"Her number is {phone}", greeting=f"Call {phone}")
    assert "masked" in kinds(player.say(f"{phone}, card {card}"))
    data(player.quick(card, mood=phone))
    assert not any(secret in call.text for call in model.calls for secret in (phone, card))
    assert player.log()[1] == f"{phone}, card [CARD]"
    assert not ChatLog.objects.filter(message__contains=card).exists()
