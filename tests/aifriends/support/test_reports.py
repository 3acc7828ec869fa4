import pytest

from aifriends.players.services import issue_token
from aifriends.privacy import erasure
from aifriends.support.models import Report
from tests.aifriends.support.staff import address, new_soulmate, talk
from tests.players import data, error


@pytest.fixture
def report(client, soulmate):
    headers = {"Authorization": f"Bearer {issue_token(soulmate.player)}"}

    def send(turn_id, reason="harmful"):
        return client.post("/api/reports", {"turnId": turn_id, "reason": reason}, "application/json", headers=headers)

    return send


def test_reporting_twice_makes_one_report(report, soulmate):
    turn = talk(soulmate, "hello")
    first = data(report(turn.pk), 201)
    assert first == {"id": Report.objects.get().pk, "turnId": turn.pk, "reason": "harmful"}
    assert data(report(turn.pk, "wrong"), 201) == first


def test_only_ones_own_shown_turn_can_be_reported(report, soulmate):
    erased = new_soulmate(soulmate.player)
    turns = [
        talk(new_soulmate(), "x"),
        talk(soulmate, "x", undone=True),
        talk(soulmate, "x", outcome="failed"),
        talk(erased, "x"),
    ]
    erasure.erase_conversation(erased.conversation)
    for turn in turns:
        assert error(report(turn.pk), 404) == error(report(2**62), 404)
    assert not Report.objects.exists()


@pytest.mark.parametrize(
    ("turn_id", "reason", "field"), [(1, "rude", "reason"), (2**64, "other", "turnId"), (None, "other", "turnId")]
)
def test_bad_input_names_its_field(report, turn_id, reason, field):
    assert list(error(report(turn_id, reason), 400)["fields"]) == [field]


def test_the_endpoint_needs_credentials_and_is_in_the_schema(client, db):
    assert client.post("/api/reports", {}, "application/json").status_code == 401
    assert "/api/reports:" in client.get("/api/schema").text


def test_reports_wait_oldest_first_until_someone_has_read_and_judged_them(report, support, soulmate):
    def waiting(**query):
        return [row.turn for row in support.get("/admin/support/report/", query).context["page"].rows]

    def judge(turn, status):
        return support.post(address(soulmate) + "report/", {"turn": turn.pk, "status": status}, follow=True)

    first, second, foreign = talk(soulmate, "one"), talk(soulmate, "two"), talk(new_soulmate(), "three")
    report(first.pk)
    report(second.pk)
    Report.objects.create(turn=foreign, reason="other")
    assert "Why do you need" in judge(first, "upheld").text
    assert waiting() == [first, second, foreign]

    support.open(soulmate, "report")
    judge(first, "upheld")
    judge(foreign, "dismissed")
    assert "closed already" in judge(first, "dismissed").text
    report(first.pk)
    assert (waiting(), waiting(status="upheld")) == ([second, foreign], [first])
