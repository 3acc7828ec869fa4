"""Any order of what a player and the cleanup can do, against a reference that is only a list of turns.

EXPLORE=20 tries twenty times as many.
"""

import itertools
import os
from dataclasses import dataclass
from datetime import timedelta

from django.utils import timezone
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from aifriends.privacy import cleanup, erasing
from chatlog.models import ChatLog, Conversation
from chatmemory import models as memory
from chatmemory import recall
from chatmemory.advisors.retry import RetryAdvisor
from tests.fakes.model_server import Reply
from tests.players import ApiPlayer, data, error

WINDOW = 6
ENDINGS = st.sampled_from(["ok", "ok", "ok", "ok at the second try", "fallback", "blocked", "failed"])
DELTAS = st.sampled_from([5, 1, 9, 0, -3, -9])


@dataclass
class Turn:
    id: int
    said: list[str]
    delta: int
    is_ok: bool
    is_forgotten: bool = False
    has_expired: bool = False


def texts(turns):
    return [text for turn in turns for text in turn.said]


def window(turns):
    return texts(turn for turn in turns if turn.is_ok and not (turn.is_forgotten or turn.has_expired))[-WINDOW:]


class Game(RuleBasedStateMachine):
    def __init__(self, site, model):
        super().__init__()
        self.site, self.model, self.numbers = site, model, itertools.count()
        self.player = ApiPlayer(site)
        self.begin()

    def begin(self):
        self.turns, self.answered, self.failed, self.withdrawn = [], {}, [], []

    def teardown(self):
        self.player.http.close()

    def play(self, send, text, ending, delta, earlier):
        """Returns the turn, or None if it failed. `earlier` are the turns that the model may know of."""
        good = Reply(f"answer {next(self.numbers)}.", delta=delta)
        self.model.script = {
            "ok": [good],
            "ok at the second try": [Reply(end="drop"), good],
            "fallback": [Reply(raw="no JSON")] * 3,
            "blocked": [Reply(end="refusal")],
            "failed": [Reply(status=500)] * 3,
        }[ending]
        response, call = send(), self.model.calls[-1]
        assert [said for _, said in call.messages[1:-1]] == window(earlier)
        assert not [reply for reply in self.withdrawn if reply in call.text]
        if response.status_code == 502:
            return None
        turn = data(response)
        assert (turn["outcome"], turn["userMessage"]) == (ending.split()[0], text)
        is_ok = turn["outcome"] == "ok"
        return Turn(
            turn["id"], [text, good.text if is_ok else turn["aiMessage"]], max(-5, min(5, delta)) * is_ok, is_ok
        )

    def say(self, text, ending, delta):
        turn = self.play(lambda: self.player.send(text, key=text), text, ending, delta, self.turns)
        assert (turn is None) == (ending == "failed")
        if turn:
            self.turns.append(turn)
            self.answered[text] = turn.id
        else:
            self.failed.append(text)

    def withdraw(self, turn):
        turn.is_forgotten = True
        self.withdrawn += turn.said[1:] if turn.is_ok else []

    @rule(plays=st.lists(st.tuples(ENDINGS, DELTAS), min_size=1, max_size=4))
    def send(self, plays):
        for ending, delta in plays:
            self.say(f"remember my answer to question {next(self.numbers)}?", ending, delta)

    @precondition(lambda self: self.failed)
    @rule(ending=ENDINGS, delta=DELTAS)
    def retry(self, ending, delta):
        self.say(self.failed.pop(), ending, delta)

    @precondition(lambda self: self.answered)
    @rule(choice=st.data())
    def repeat(self, choice):
        text, calls = choice.draw(st.sampled_from(list(self.answered))), len(self.model.calls)
        assert (self.player.say(text, key=text)["id"], len(self.model.calls)) == (self.answered[text], calls)

    @rule()
    def undo(self):
        if self.turns:
            data(self.player.undo())
            self.withdraw(self.turns.pop())
        else:
            error(self.player.undo(), 409)

    @precondition(lambda self: self.turns)
    @rule(ending=ENDINGS, delta=DELTAS)
    def regenerate(self, ending, delta):
        *earlier, old = self.turns
        new = self.play(self.player.regenerate, old.said[0], ending, delta, earlier)
        assert (new is None) == (ending == "failed" or (ending == "fallback" and old.is_ok))
        if new:
            new.is_forgotten, self.turns[-1] = old.is_forgotten, new
            self.withdraw(old)

    @precondition(lambda self: self.turns)
    @rule(position=st.integers(0, 20))
    def forget_one(self, position):
        turn = self.turns[position % len(self.turns)]
        data(self.player.http.delete(f"{self.player.path}/turns/{turn.id}/memory"))
        self.withdraw(turn)

    @precondition(lambda self: self.turns)
    @rule()
    def forget_everything(self):
        data(self.player.http.delete(self.player.path + "/memory"))
        for turn in self.turns:
            self.withdraw(turn)

    @rule()
    def index(self):
        for conversation in memory.Conversation.objects.exclude(index_at=None):
            recall.index(conversation.pk)

    @precondition(lambda self: self.turns)
    @rule()
    def clean_up(self):
        cleanup.run(as_of=timezone.localdate() + timedelta(days=40))
        for turn in self.turns:
            turn.has_expired = True

    @precondition(lambda self: self.turns)
    @rule()
    def rebuild(self):
        data(self.player.http.post(self.player.path + "/memory/restore"))
        for turn in self.turns:
            turn.has_expired = False

    @precondition(lambda self: len(self.answered) > 3)
    @rule(whole_player=st.booleans())
    def erase(self, whole_player):
        conversation_id = Conversation.objects.get(soulmate=self.player.soulmate_id).pk
        self.player.http.delete("/api/players/me" if whole_player else self.player.path).raise_for_status()
        error(self.player.send("Anyone there?"), 401 if whole_player else 404)
        erasing.sweep()
        assert not ChatLog.objects.filter(conversation_id=conversation_id).exists()
        assert not memory.Conversation.objects.filter(pk=str(conversation_id)).exists()
        if whole_player:
            self.player.http.close()
            self.player = ApiPlayer(self.site)
        else:
            self.player.create()
        self.begin()

    @invariant()
    def log_memory_and_affection_agree(self):
        counted = [turn.delta for turn in self.turns if turn.is_ok]
        scores = list(itertools.accumulate(counted, lambda score, delta: max(0, score + delta), initial=0))
        earned = {"FIRST_CHAT": len(counted) >= 1, "CHAT_10": len(counted) >= 10}
        earned |= {"AFFECTION_10": max(scores) >= 10, "AFFECTION_50": max(scores) >= 50}
        soulmate = self.player.soulmate()
        assert self.player.log() == texts(self.turns)[-200:]
        assert self.player.window() == window(self.turns)
        assert soulmate["affectionScore"] == scores[-1]
        assert {badge: badge in soulmate["badges"] for badge in earned} == earned


def test_log_memory_and_affection_agree_after_any_history(site, model, configure, monkeypatch):
    configure(max_messages=WINDOW)
    monkeypatch.setattr(RetryAdvisor, "first_pause", 0)
    examples = 10 * int(os.environ.get("EXPLORE", "1"))
    budget = settings(max_examples=examples, stateful_step_count=25, phases=[Phase.generate])  # shrinking takes minutes
    run_state_machine_as_test(lambda: Game(site, model), settings=budget)
