import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from aifriends.players.models import Player
from aifriends.support import finding, paging
from aifriends.support.models import ErasureRequest, Report
from chatlog.models import Conversation
from tests.aifriends.support.staff import address, new_soulmate, talk

LISTS = [
    "chatlog/conversation",
    "players/player",
    "soulmates/soulmate",
    "support/report",
    "support/erasurerequest",
    "support/auditentry",
]


def populate(staff, count):
    for _ in range(count):
        soulmate = new_soulmate()
        Report.objects.create(turn=talk(soulmate, "hello"), reason="wrong")
        ErasureRequest.objects.create(
            player=soulmate.player, conversation=soulmate.conversation, staff_id=staff.member.pk
        )
        staff.post(address(soulmate) + "reason/", {"reason": "ticket"})


def test_the_search_box_takes_every_kind_of_name(support):
    player = Player.objects.create(username="minji")
    soulmate = new_soulmate(player, "Ha Neul")
    new_soulmate()
    for term in (str(player.pk), f" {player.pk.hex.upper()} ", player.pk.hex[:8], "minji", "Minji"):
        assert support.search(term).redirect_chain[-1][0] == address(player), term
    for term in (str(soulmate.conversation_id), str(soulmate.pk), f"#{soulmate.pk}", "Ha Neul", "ha neul"):
        assert support.search(term).redirect_chain[-1][0] == address(soulmate), term


@pytest.mark.parametrize("term", ["nobody", "9" * 40, "²", "%", "' OR 1=1 --", "0" * 32, "😀" * 150])
def test_an_odd_term_finds_nothing(support, soulmate, term):
    assert "Nothing matches" in support.search(term).text


@pytest.mark.parametrize("term", ["", "\0", "x" * 151])
def test_an_unusable_term_is_refused(support, term):
    assert support.search(term).status_code == 400


def test_a_common_name_gives_the_newest_and_says_there_are_more(support, monkeypatch):
    monkeypatch.setattr(finding, "MOST", 2)
    soulmates = [new_soulmate() for _ in range(3)]
    response = support.search("Sora")
    assert [each.soulmate for each in response.context["found"].conversations] == soulmates[:0:-1]
    assert "Ask the player for their support id" in response.text


def test_conversations_are_listed_by_last_activity(support):
    first, second = new_soulmate(), new_soulmate()
    Conversation.objects.filter(pk=first.conversation_id).update(last_active_at=timezone.now())
    rows = support.get("/admin/chatlog/conversation/").context["page"].rows
    assert rows == [first.conversation, second.conversation]


@pytest.mark.parametrize("name", LISTS)
def test_paging_skips_and_repeats_nothing_even_among_ties(operator, monkeypatch, name):
    populate(operator, 5)
    Conversation.objects.update(last_active_at=timezone.now())
    Player.objects.update(last_seen_at=timezone.now())
    expected = operator.get(f"/admin/{name}/").context["page"].rows
    monkeypatch.setattr(paging, "SIZE", 2)
    seen, query = [], {}
    while query.get("after") != "":
        page = operator.get(f"/admin/{name}/", query).context["page"]
        seen, query = seen + page.rows, {"after": page.next}
    assert len(expected) >= 5
    assert seen[-len(expected) :] == expected  # the audit trail has grown by the first look
    assert operator.get(f"/admin/{name}/", {"after": "nonsense"}).status_code == 400


@pytest.mark.parametrize("path", ["/admin/", *(f"/admin/{name}/" for name in LISTS)])
def test_a_page_costs_a_few_queries_and_counts_no_whole_table(operator, path):
    def queries(more):
        populate(operator, more)
        with CaptureQueriesContext(connection) as captured:
            operator.get(path)
        return [query["sql"] for query in captured]

    few, many = queries(1), queries(4)
    assert len(few) == len(many) <= 15
    assert not [sql for sql in many if "COUNT(" in sql and "LIMIT" not in sql]
