import re
from datetime import UTC, datetime, timedelta
from html import escape

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from aifriends.players.models import Player
from aifriends.support import transcript
from aifriends.support.models import Report
from chatlog.models import Conversation
from chatmemory import book, forgetting
from chatmemory.models import Fact
from soulmates import memories
from tests.aifriends.support.staff import address, new_soulmate, shown, talk

HOSTILE = "<img src=x onerror=alert(1)>\"'{{ 7|add:7 }}%s"


def link(response, rel):
    found = re.search(rf'rel="{rel}" href="([^"]+)"', response.text)
    return found and response.request["PATH_INFO"] + found[1].replace("&amp;", "&")


def places(response):
    return [item.place for item in response.context["turns"]]


@pytest.fixture
def short_pages(monkeypatch):
    monkeypatch.setattr(transcript, "SIZE", 4)
    monkeypatch.setattr(transcript, "AFTER_FOCUS", 1)


def test_turns_that_went_wrong_are_marked(support, soulmate):
    talk(soulmate, "fine")
    for outcome in ("failed", "blocked", "fallback"):
        talk(soulmate, "x", outcome=outcome)
    talk(soulmate, "x", undone=True)
    memories.forget_turn(soulmate.conversation_id, talk(soulmate, "x").pk)
    marks = re.findall(r'<span class="tag (?:bad|warn)">(\w+)', support.open(soulmate).text)
    assert marks == ["Failed", "Blocked", "Fallback", "Undone", "Forgotten"]
    assert shown(support.filter(soulmate, marked="on")) == ["x"] * 5
    assert shown(support.filter(soulmate, marked="on", text="fine")) == []


def test_a_turn_shows_how_it_was_made(support, soulmate):
    figures = {"prompt_tokens": 812, "completion_tokens": 43, "first_word_ms": 310, "total_ms": 1250}
    talk(soulmate, "x", outcome="fallback", model="big-model", prompt_version="v7", error="not JSON", **figures)
    text = support.open(soulmate).text
    assert all(part in text for part in ("big-model", "v7", "812 / 43", "0.31 s / 1.25 s", "not JSON"))


@pytest.mark.parametrize("term", ["", "odd"])
def test_paging_visits_every_turn_once_in_both_directions(support, soulmate, short_pages, term):
    said = [f"{n} {'odd' if n % 2 else 'even'}" for n in range(19)]
    for text in said:
        talk(soulmate, text, text)
    support.open(soulmate)
    response = support.filter(soulmate, text=term)
    seen = shown(response)
    while older := link(response, "prev"):
        response = support.get(older)
        seen = shown(response) + seen
    assert seen == [text for text in said if term in text]
    again = shown(response)
    while newer := link(response, "next"):
        response = support.get(newer)
        again += shown(response)
    assert again == seen


def test_a_link_to_a_turn_survives_giving_the_reason(support, soulmate, short_pages):
    turns = [talk(soulmate, str(n)) for n in range(10)]
    asked = support.get(address(soulmate), {"turn": turns[4].pk})
    action = re.search(r'class="reasons" method="post" action="([^"]+)"', asked.text)[1]
    response = support.post(action, {"reason": "ticket"}, follow=True)
    assert shown(response) == ["2", "3", "4", "5"]
    assert response.redirect_chain[0][0].endswith(f"#turn-{turns[4].pk}")


def test_dates_are_whole_days_in_the_readers_zone_by_when_it_was_said(support, soulmate):
    midnight_in_seoul = datetime(2026, 3, 13, 15, tzinfo=UTC)
    for text, minutes in {"before": -1, "first": 0, "last": 1439, "after": 1440}.items():
        talk(soulmate, text, said_at=midnight_in_seoul + timedelta(minutes=minutes))
    support.open(soulmate)
    assert shown(support.filter(soulmate, since="2026-03-14", until="2026-03-14")) == ["first", "last"]


@pytest.mark.parametrize(
    ("term", "count"), [("BIRTHDAY", 1), ("\u1109\u1162\u11bc일", 1), ("%", 1), ("_", 0), ("amp", 0)]
)
def test_text_is_found_as_typed(support, soulmate, term, count):
    for text in ("my Birthday", "내 생일은", "100% & more"):
        talk(soulmate, text)
    talk(new_soulmate(), "another birthday, 생일 and 5%")
    support.open(soulmate)
    assert len(shown(support.filter(soulmate, text=term))) == count


@pytest.mark.parametrize(
    "query", ["before=x", "turn=-1", f"after={2**64}", "since=tomorrow", "until=9999-12-31", "trace=%00"]
)
def test_a_bad_address_says_what_is_wrong(support, soulmate, query):
    support.open(soulmate)
    response = support.get(f"{address(soulmate)}?{query}")
    assert response.status_code == 400
    assert response.context["explanation"]


def test_turn_ids_of_another_conversation_show_nothing_of_it(support, soulmate):
    foreign = talk(new_soulmate(), "not for you")
    talk(soulmate, "mine", recalled={"messages": [[str(foreign.pk), "user"]]})
    support.open(soulmate)
    response = support.get(address(soulmate), {"turn": foreign.pk, "trace": foreign.pk})
    assert shown(response) == ["mine"]
    assert "not for you" not in response.text


def test_it_tells_where_each_turn_is_and_who_removed_it(operator, soulmate, configure):
    configure(max_messages=2)
    talk(soulmate, "cleaned up")
    forgetting.expire_idle(timezone.now())
    talk(soulmate, "blocked", outcome="blocked")
    memories.forget_turn(soulmate.conversation_id, talk(soulmate, "forgotten").pk)
    talk(soulmate, "undone", undone=True)
    talk(soulmate, "older")
    talk(soulmate, "newest")
    response = operator.open(soulmate)
    assert places(response) == ["expired", "never", "forgotten", "undone", "recallable", "window"]
    assert "Memory expired on" in response.text

    operator.act(soulmate, "reset")
    assert places(operator.get(address(soulmate)))[-2:] == ["reset", "reset"]
    operator.act(soulmate, "rebuild")
    assert places(operator.get(address(soulmate))) == [
        "recallable",
        "never",
        "forgotten",
        "undone",
        "recallable",
        "window",
    ]
    configure(long_term=False)
    assert places(operator.get(address(soulmate)))[0] == "unreachable"


def test_tracing_tells_which_replies_were_given_a_turn(support, soulmate, configure):
    configure(max_messages=4)
    said = talk(soulmate, "My birthday is 14 March")
    fact = Fact.objects.create(conversation_id=soulmate.memory_id, text="Born on 14 March", turn_id=str(said.pk))
    given = [{}, {}, {}, {"summary": True}, {"facts": [fact.pk]}, {"messages": [[str(said.pk), "user"]]}]
    for recalled in given:
        talk(soulmate, "When is it?", recalled=recalled)
    support.open(soulmate)
    items = support.get(address(soulmate), {"trace": said.pk}).context["turns"]
    assert [item.reach for item in items] == [None, "window", "window", "nothing", "summary", "fact", "recalled"]

    memories.forget_turn(soulmate.conversation_id, said.pk)
    items = support.get(address(soulmate), {"trace": said.pk}).context["turns"]
    assert [row.message for row in items[-1].recalled] == ["My birthday is 14 March"]
    assert (items[-2].facts, items[-2].gone, items[-2].reach) == ([], 1, "unknown")


def test_a_quick_chat_has_a_transcript_too(support, soulmate):
    soulmate.conversation = Conversation.objects.create(player=soulmate.player, is_quick=True)
    talk(soulmate, "just passing")
    response = support.open(soulmate)
    assert shown(response) == ["just passing"]
    assert "Quick chat" in response.text


def test_hostile_text_stays_text_on_every_page(superuser):
    player = Player.objects.create(username=HOSTILE, nickname=HOSTILE[:40])
    soulmate = new_soulmate(player, HOSTILE, description=HOSTILE, hobbies=[HOSTILE])
    first = talk(soulmate, HOSTILE, HOSTILE, model=HOSTILE, choices=[HOSTILE])
    recalled = {"messages": [[str(first.pk), "user"]], "facts": [book.add_fact(soulmate.memory_id, HOSTILE).pk]}
    talk(soulmate, HOSTILE, outcome="failed", error=HOSTILE, recalled=recalled)
    book.correct_summary(soulmate.memory_id, HOSTILE)
    Report.objects.create(turn=first, reason="other")
    superuser.act(soulmate, "queue-erasure")
    lists = ("chatlog/conversation", "players/player", "soulmates/soulmate", "support/report", "support/erasurerequest")
    paths = [*(f"/admin/{name}/" for name in lists), address(player), address(soulmate), address(soulmate) + "erase/"]
    responses = [*map(superuser.get, paths), superuser.search(HOSTILE), superuser.open(soulmate)]
    responses += [superuser.filter(soulmate, text=term, trace=first.pk) for term in (HOSTILE, "<", "lt")]
    for response in responses:
        assert escape(HOSTILE) in response.text
        assert "<img" not in response.text
        assert "&<mark>" not in response.text


def test_a_full_page_costs_as_many_queries_as_a_short_one(support, soulmate):
    def queries(turns):
        for _ in range(turns):
            recalled = {"messages": [[str(first.pk), "user"]], "facts": [book.add_fact(soulmate.memory_id, "x").pk]}
            Report.objects.create(turn=talk(soulmate, "x", recalled=recalled), reason="wrong")
        with CaptureQueriesContext(connection) as captured:
            support.get(address(soulmate))
        return len(captured)

    first = talk(soulmate, "x")
    support.open(soulmate)
    assert queries(1) == queries(30) <= 22


def test_a_reply_after_a_cleanup_did_not_have_the_traced_turn_in_its_window(support, soulmate):
    birthday = talk(soulmate, "My birthday is 14 March")
    talk(soulmate, "before the cleanup")
    forgetting.expire_idle(timezone.now())
    talk(soulmate, "When is my birthday?")
    support.open(soulmate)
    response = support.get(address(soulmate), {"trace": birthday.pk})
    assert [item.reach for item in response.context["turns"]] == [None, "window", "nothing"]
