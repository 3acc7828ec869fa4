"""Summary and facts, written in the background."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from chatmemory import book, forgetting, rebuilding, tasks
from chatmemory.memory import lasting_memory
from chatmemory.messages import Message, Role
from chatmemory.models import Conversation, Fact, Summary
from chatmemory.providers import get_provider
from tests.fakes.model_server import Reply
from tests.players import until

pytestmark = pytest.mark.django_db(transaction=True)


def say(text, turn):
    lasting_memory().add("c", [Message(Role.USER, text, turn_id=turn), Message(Role.ASSISTANT, "I see.", turn_id=turn)])


def chat(turns, start=0):
    for n in range(start, start + turns):
        say(f"line {n}.", str(n))


def end_sitting():
    past = timezone.now() - timedelta(minutes=10)
    Conversation.objects.update(last_active_at=past, digest_at=past, digest_held_until=past)
    tasks.digest_due()


def found(*facts, **options):
    rows = [{"quote": quote, "text": text, "replaces": replaces} for quote, text, *replaces in facts]
    return Reply(raw=json.dumps({"facts": rows}), **options)


def summary(text, **options):
    return Reply(raw=json.dumps({"summary": text}), **options)


def facts():
    return [fact.text for fact in book.facts("c")]


def test_a_fact_needs_a_quote_from_the_users_own_message(model):
    say("my sister is called Mina", "1")
    model.background_script = [
        found(("sister is called Mina", "Sister: Mina"), ("I own a yacht", "Rich"), ("I see.", "Sees"))
    ]
    tasks.digest_due()
    assert model.background_calls == []
    end_sitting()
    assert [(fact.text, fact.turn_id) for fact in book.facts("c")] == [("Sister: Mina", "1")]
    assert Conversation.objects.get().digest_at is None


def test_a_newer_fact_replaces_the_old_until_its_turn_is_undone(model):
    for turn, name, replaces in (("1", "Ann", []), ("2", "Bea", [1])):
        say(f"my name is {name}", turn)
        model.background_script = [found((f"my name is {name}", name, *replaces))]
        end_sitting()
    assert facts() == ["Bea"]
    forgetting.forget_turns("c", ["2"])
    assert facts() == ["Ann"]


def test_deleting_a_fact_takes_its_sources_and_what_it_replaced(model):
    say("my name is Ann", "1")
    model.background_script = [found(("my name is Ann", "Ann")), found(("my name is Bea", "Bea", 1), ("I row", "Rows"))]
    end_sitting()
    say("yes, my name is Bea", "2")
    say("I said my name is Bea, and I row", "3")
    end_sitting()
    assert book.delete_fact("c", Fact.objects.get(text="Bea").pk) == {"2", "3"}
    assert list(Fact.objects.values_list("text", "quote")) == [("Rows", "")]
    assert "Bea" not in str(lasting_memory().get("c"))


def test_the_summary_rolls_forward_over_what_left_the_window(model):
    model.background_script = [summary("First."), found(), summary("Second.")]
    chat(25)
    tasks.digest_due()
    assert "line 14." in model.background_calls[0].text
    assert "line 15." not in model.background_calls[0].text
    chat(15, start=25)
    tasks.digest_due()
    assert "First." in model.background_calls[2].text
    assert "line 14." not in model.background_calls[2].text
    assert book.summary("c") == "Second."


def test_background_work_costs_about_one_call_in_ten_turns(model):
    for n in range(100):
        chat(1, start=n)
        tasks.digest_due()
    assert 7 <= len(model.background_calls) <= 10


def test_forgetting_a_turn_rewrites_the_summary_without_it(model):
    model.background_script = [summary("Holds line 3."), found(), summary("Clean.")]
    chat(25)
    tasks.digest_due()
    forgetting.forget_turns("c", ["3"])
    assert book.summary("c") == ""
    tasks.digest_due()
    assert book.summary("c") == "Clean."
    assert "line 3." not in model.background_calls[-1].text


def test_of_a_corrected_summary_forgetting_leaves_the_users_own_sentences(model):
    model.background_script = [summary("Likes tea. Lives in Busan.")]
    chat(25)
    tasks.digest_due()
    book.correct_summary("c", "Likes tea. Lives in Jeju.")
    forgetting.forget_turns("c", ["24"])
    assert book.summary("c") == "Likes tea. Lives in Jeju."
    forgetting.forget_turns("c", ["3"])
    assert book.summary("c") == "Lives in Jeju."


@pytest.mark.parametrize(
    "remove",
    [lambda: forgetting.forget_turns("c", ["3"]), lambda: forgetting.clear("c"), lambda: forgetting.erase(["c"])],
    ids=["forget", "clear", "erase"],
)
def test_work_in_flight_revives_nothing(model, remove):
    gate = threading.Event()
    model.background_script = [summary("Holds line 3.", hold=gate), found(("line 3.", "Holds line 3."))]
    chat(25)
    with ThreadPoolExecutor() as pool:
        sweep = pool.submit(lambda: (tasks.digest_due(), connection.close()))
        until(lambda: model.background_calls)
        remove()
        gate.set()
        sweep.result()
    assert "line 3." not in str([*Summary.objects.values(), *Fact.objects.values()])


def test_a_failure_pauses_and_then_catches_up_without_holding_up_the_other_job(model):
    model.background_script = [Reply(status=500), found(("line 1.", "One")), summary("Caught up.")]
    chat(25)
    tasks.digest_due()
    tasks.digest_due()
    assert (facts(), book.summary("c"), len(model.background_calls)) == (["One"], "", 2)
    end_sitting()
    assert book.summary("c") == "Caught up."


def test_the_demo_model_writes_no_summary_and_only_quotes(model):
    get_provider().demo = True
    model.background_script = [found(("line 1.", "something garbled"))]
    chat(25)
    tasks.digest_due()
    assert (book.summary("c"), facts()) == ("", ["line 1."])


def test_with_long_term_memory_off_nothing_is_asked(model, configure):
    configure(long_term=False)
    chat(25)
    end_sitting()
    assert model.background_calls == []


def test_the_cleanup_spares_the_book_a_corrected_summary_and_active_conversations():
    chat(2)
    book.add_fact("c", "Likes rain")
    book.correct_summary("c", "My words.")
    Conversation.objects.update(last_active_at=timezone.now() - timedelta(days=31))
    lasting_memory().add("active", [Message(Role.USER, "hello")])
    cutoff = timezone.now() - timedelta(days=30)
    assert forgetting.expire_idle(cutoff, dry_run=True) == forgetting.expire_idle(cutoff) == (1, 4)
    assert forgetting.expire_idle(cutoff) == (0, 0)
    assert (lasting_memory().get("c"), facts(), book.summary("c")) == ([], ["Likes rain"], "My words.")
    assert (rebuilding.is_offered("c"), rebuilding.is_offered("active")) == (True, False)


def test_the_cleanup_takes_a_long_conversation_in_slices(monkeypatch, count_queries):
    monkeypatch.setattr(forgetting, "BATCH_MESSAGES", 9)
    chat(12)
    lasting_memory().add("short", [Message(Role.USER, "hello")])
    with count_queries() as run:
        assert forgetting.expire_idle(timezone.now()) == (2, 25)
    assert sum(sql.startswith("DELETE") and "storedmessage" in sql for sql in run) == 4


def test_forgetting_the_middle_of_three_versions_leaves_the_newest_alone(model):
    for turn, name, replaces in (("1", "Ann", []), ("2", "Bea", [1]), ("3", "Cat", [1])):
        say(f"my name is {name}", turn)
        model.background_script = [found((f"my name is {name}", name, *replaces))]
        end_sitting()
    forgetting.forget_turns("c", ["2"])
    assert facts() == ["Cat"]
    forgetting.forget_turns("c", ["3"])
    assert facts() == ["Ann"]


def test_forgetting_an_expired_turn_along_with_a_new_one_reaches_the_corrected_summary(model):
    model.background_script = [summary("Likes tea. Lives in Busan.")]
    chat(25)
    tasks.digest_due()
    book.correct_summary("c", "Likes tea. Lives in Jeju.")
    forgetting.expire("c")
    say("I like tea", "new")
    forgetting.forget_turns("c", ["3", "new"])
    assert book.summary("c") == "Lives in Jeju."
