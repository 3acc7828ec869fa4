from datetime import timedelta

import pytest
from django.db import DatabaseError
from django.utils import timezone

from aifriends.players.models import Player, Session
from aifriends.players.sessions import SessionStore
from aifriends.privacy import erasure, tasks
from aifriends.support import audit
from aifriends.support.models import AuditEntry, ErasureRequest, Report
from aifriends.support.models.audit import AppendOnly
from chatmemory import book
from chatmemory.models import StoredMessage
from tests.aifriends.support.staff import address, new_soulmate, talk, trail

LISTS = [
    "chatlog/conversation",
    "players/player",
    "soulmates/soulmate",
    "support/report",
    "support/erasurerequest",
    "support/auditentry",
    "staff",
]
SECRETS = ["secret-message", "secret-reply", "secret-choice", "secret-fact", "secret-summary", "secret-persona"]


@pytest.fixture
def private(db):
    soulmate = new_soulmate(description="secret-persona")
    turn = talk(soulmate, "secret-message", "secret-reply", choices=["secret-choice"])
    Report.objects.create(turn=turn, reason="wrong")
    book.add_fact(soulmate.memory_id, "secret-fact")
    book.correct_summary(soulmate.memory_id, "secret-summary")
    return soulmate


def test_no_page_shows_text_before_a_reason_is_given(superuser, private):
    superuser.act(private, "queue-erasure")
    turn_id = Report.objects.get().turn_id
    paths = [f"/admin/{name}/" for name in LISTS] + ["/admin/", address(private.player)]
    paths += [address(private) + page for page in ("", "reset/", "erase/", f"?turn={turn_id}&trace={turn_id}")]
    responses = [*map(superuser.get, paths), superuser.search("Sora"), superuser.filter(private, text="secret")]
    for response in responses:
        assert response.status_code == 200
        assert "secret" not in response.text, response.request
    opened = superuser.open(private).text
    assert all(secret in opened for secret in SECRETS)


def test_no_lookup_tells_what_was_said(superuser, private):
    assert "Nothing matches" in superuser.search("secret-message").text
    for guess in ("secret", "wrong-guess"):
        query = {"q": guess, "logs__message__contains": guess, "soulmate__description__startswith": guess}
        assert len(superuser.get("/admin/chatlog/conversation/", query).context["page"].rows) == 1


def test_a_reason_opens_one_conversation_to_one_person_for_a_while(support, operator, private, monkeypatch):
    sibling = new_soulmate(private.player, description="secret-persona")
    assert "secret-message" in support.open(private).text
    assert "secret" not in support.get(address(sibling)).text
    assert "secret" not in operator.get(address(private)).text
    later = timezone.now() + audit.REASON_LASTS + timedelta(seconds=1)
    monkeypatch.setattr(timezone, "now", lambda: later)
    assert "Why do you need" in support.get(address(private)).text


@pytest.mark.parametrize("reason", ["", "because I am curious"])
def test_only_a_listed_reason_counts(operator, private, reason):
    assert operator.open(private, reason).status_code == 400
    assert operator.act(private.player, "export", reason).context["form"].errors
    assert trail() == [("view", "")]


def test_every_read_search_and_action_is_recorded(operator, private):
    player, turn_id = private.player, Report.objects.get().turn_id
    operator.search(str(player.pk))
    operator.open(private, "fault")
    operator.filter(private, text="secret")
    operator.open(private, "safety")
    operator.post(address(private) + "report/", {"turn": turn_id, "status": "upheld"})
    for slug in ("reset", "rebuild", "queue-erasure", "reject-erasure"):
        operator.act(private, slug, "ticket")
    for slug in ("export", "suspend", "lift", "erase"):
        operator.act(player, slug, "legal")
    assert trail() == [
        *[("search", ""), ("view", ""), ("open", "fault"), ("read", "fault"), ("find", "fault")],
        *[("open", "safety"), ("read", "safety"), ("uphold_report", "report")],
        *[(action, "ticket") for action in ("reset", "rebuild", "queue_erasure", "reject_erasure")],
        *[(action, "legal") for action in ("export", "suspend", "lift", "erase")],
    ]
    assert set(AuditEntry.objects.values_list("staff_id", "player_id")) == {(operator.member.pk, player.pk)}
    assert AuditEntry.objects.filter(conversation_id=private.conversation_id).count() == 10


@pytest.mark.parametrize("name", LISTS)
def test_viewing_a_list_is_recorded(superuser, name):
    superuser.get(f"/admin/{name}/")
    assert trail() == [("list", "")]


def test_search_terms_stay_out_of_addresses_sessions_and_the_trail(support, private):
    support.open(private)
    for response in support.search("Sora"), support.filter(private, text="secret-message"):
        visited = str(response.redirect_chain)
        assert "Sora" not in visited
        assert "secret" not in visited
    assert "<mark>secret-message</mark>" in response.text
    stored = str([*AuditEntry.objects.values(), *(SessionStore(row.pk).load() for row in Session.objects.all())])
    assert "find" in stored
    assert "Sora" not in stored
    assert "secret" not in stored


def test_the_trail_has_no_column_for_free_text():
    texts = [
        field
        for field in AuditEntry._meta.fields
        if field.get_internal_type() in ("CharField", "TextField", "JSONField")
    ]
    assert [field.name for field in texts if field.choices] == [field.name for field in texts] == ["action", "reason"]


def test_nothing_happens_if_it_cannot_be_recorded(operator, private, monkeypatch):
    def broken(**kwargs):
        raise DatabaseError

    operator.open(private)
    monkeypatch.setattr(AuditEntry.objects, "create", broken)
    on_player = [(private.player, slug) for slug in ("export", "suspend", "queue-erasure", "erase")]
    for subject, slug in [(private, "reset"), (private, "rebuild"), (private, "erase"), *on_player]:
        with pytest.raises(DatabaseError):
            operator.act(subject, slug)
    with pytest.raises(DatabaseError):
        operator.get(address(private))
    assert list(StoredMessage.objects.values_list("sequence", flat=True).order_by("sequence")) == [1, 2]
    assert Player.objects.filter(pk=private.player_id, is_active=True, conversations__is_erased=False).exists()
    assert not ErasureRequest.objects.exists()


@pytest.mark.parametrize(
    "tamper",
    [
        lambda entry: entry.save(),
        lambda entry: entry.delete(),
        lambda entry: AuditEntry(pk=entry.pk, staff_id=entry.staff_id).save(),
        lambda entry: AuditEntry.objects.update(reason="legal"),
        lambda entry: AuditEntry.objects.all().delete(),
        lambda entry: AuditEntry._base_manager.all().delete(),
        lambda entry: AuditEntry.objects.bulk_update([entry], ["reason"]),
        lambda entry: AuditEntry.objects.bulk_create([entry], update_conflicts=True, update_fields=["reason"]),
    ],
)
def test_the_trail_cannot_be_changed(support, soulmate, tamper):
    support.open(soulmate)
    with pytest.raises(AppendOnly):
        tamper(AuditEntry.objects.first())


def test_an_erased_conversation_is_closed_even_to_someone_reading_it(superuser, private):
    assert "secret-message" in superuser.open(private).text
    erasure.erase_conversation(private.conversation)
    for response in superuser.get(address(private)), superuser.open(private), superuser.act(private, "rebuild"):
        assert response.status_code == 404
    for path in [f"/admin/{name}/" for name in LISTS] + [address(private.player)]:
        assert "Sora" not in superuser.get(path).text
    assert "Nothing matches" in superuser.search("Sora").text


def test_the_trail_outlives_an_erasure_and_leads_to_its_receipt(transactional_db, support, operator, private):
    support.open(private)
    support.act(private.player, "queue-erasure", "privacy")
    receipt = operator.act(private.player, "erase", "privacy").url
    before = trail()
    tasks.erase_due()
    assert not Player.objects.filter(pk=private.player_id).exists()
    assert trail() == before
    for term in (str(private.player_id), str(private.player_id)[:8]):
        found = support.search(term)
        assert found.redirect_chain[-1][0] == receipt
        assert "The erasure is complete" in found.text
