"""Undo, regenerate, edit and start over."""

from datetime import timedelta

import pytest
from django.utils import timezone

from chatmemory import tasks
from chatmemory.models import Conversation
from tests.fakes.model_server import Reply
from tests.players import data, error, history, small_talk


def test_undo_restores_the_score_from_before_a_clamped_delta(player, model):
    model.script = [Reply(delta=2), Reply(delta=-5)]
    player.say("one")
    assert player.say("two")["affectionScore"] == 0
    assert data(player.undo())["affectionScore"] == 2
    assert data(player.undo())["badges"] == []
    assert (player.log(), player.window()) == ([], [])
    error(player.undo(), 409)
    assert player.say("anew")["newBadges"] == ["FIRST_CHAT"]


def test_only_the_last_turn_can_be_taken_back_and_never_the_greeting(player):
    player.create(greeting="Welcome.")
    error(player.undo(), 409)
    error(player.regenerate(), 409)
    first, last = player.say("one")["id"], player.say("two")["id"]
    error(player.undo(turnId=first), 409)
    error(player.http.request("DELETE", player.path + "/chat/last", json={"turnId": first}), 409)
    error(player.regenerate(turnId=first), 409)
    data(player.undo(turnId=last))
    assert player.log() == ["Welcome.", "one", "Reply 1."]


def test_regenerate_shows_the_model_the_same_past_and_replaces_every_effect(player, model):
    data(player.upload(history(*small_talk(15))), 201)
    model.script = [Reply("first", delta=5), Reply("discarded", delta=5), Reply("kept", delta=-1)]
    player.say("one")
    player.say("two")
    turn = data(player.regenerate())
    assert model.calls[2].messages[:-1] == model.calls[1].messages[:-1]
    assert (turn["affectionScore"], player.soulmate()["badges"]) == (4, ["FIRST_CHAT"])
    assert player.log()[-4:] == player.window()[-4:] == ["one", "first", "two", "kept"]


def test_the_old_reply_stands_if_the_new_one_fails(player, model):
    before = player.say("one")
    for model.default in (Reply(status=400), Reply(raw="not JSON")):
        error(player.regenerate(), 502)
    assert player.log() == player.window() == ["one", before["aiMessage"]]
    assert player.soulmate()["affectionScore"] == 1


def test_the_last_message_can_be_edited(player):
    player.say("tpyo")
    data(player.regenerate(userMessage="typo"))
    assert player.log() == player.window() == ["typo", "Reply 2."]


def test_regenerating_a_forgotten_turn_does_not_bring_it_back(player):
    data(player.http.delete(f"{player.path}/turns/{player.say('a secret')['id']}/memory"))
    data(player.regenerate())
    assert (player.log()[0], player.window()) == ("a secret", [])


def test_starting_over_keeps_only_the_character(player):
    player.create(greeting="Welcome.")
    player.say("one")
    data(player.http.post(player.path + "/memory/facts", json={"text": "Likes tea"}), 201)
    fresh = data(player.http.post(player.path + "/start-over"))
    assert (fresh["name"], fresh["affectionScore"], fresh["badges"]) == ("Sora", 0, [])
    assert (player.log(), player.window(), player.memory()["facts"]) == (["Welcome."], ["Welcome."], [])


BIRTHDAY = "My birthday is 14 March"


def facts(player):
    return [(fact["text"], fact["quote"], fact["pinned"]) for fact in player.memory()["facts"]]


@pytest.fixture
def pinned(player, model):
    """The last turn gave two facts, and the player pinned one."""
    player.say(f"{BIRTHDAY} and I like tea")
    found = [{"quote": BIRTHDAY, "text": "Born 14 March"}, {"quote": "I like tea", "text": "Likes tea"}]
    model.background_script = [Reply(fields={"facts": found})]
    long_ago = timezone.now() - timedelta(hours=1)
    Conversation.objects.update(last_active_at=long_ago, digest_at=long_ago)
    tasks.digest_due()
    _tea, birthday = player.memory()["facts"]
    path = f"{player.path}/memory/facts/{birthday['id']}"
    data(player.http.patch(path, json={"pinned": True}))
    return path


@pytest.mark.parametrize("removal", ["undo", "forget the turn", "edit the message"])
@pytest.mark.parametrize(("reply", "outcome"), [("Noted.", "ok"), ("durian", "blocked")])
def test_a_pin_lasts_as_long_as_its_message(player, model, configure, pinned, removal, reply, outcome):
    configure(blocked_words=["durian"])
    data(player.regenerate())
    model.script = [Reply(reply)]
    turn = data(player.regenerate())
    assert (turn["outcome"], facts(player)) == (outcome, [("Born 14 March", BIRTHDAY, True)])
    removals = {
        "undo": player.undo,
        "forget the turn": lambda: player.http.delete(f"{player.path}/turns/{turn['id']}/memory"),
        "edit the message": lambda: player.regenerate(userMessage="Never mind"),
    }
    data(removals[removal]())
    assert facts(player) == []


def test_a_corrected_fact_keeps_its_source_through_a_regenerated_reply(player, pinned):
    data(player.http.patch(pinned, json={"text": "Born in spring", "pinned": False}))
    data(player.regenerate())
    assert facts(player) == [("Born in spring", BIRTHDAY, False)]
