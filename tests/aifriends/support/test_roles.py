import pytest
from django.contrib import admin
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import Group
from django.core.management.sql import emit_post_migrate_signal
from django.test import Client
from django.urls import URLResolver, resolve

from aifriends.players.models import Player
from aifriends.privacy.models import Erasure
from aifriends.support import operations
from aifriends.support.models import AuditEntry, Report
from tests.aifriends.support.staff import PASSWORD, Agent, address, hire, new_soulmate, talk, trail

pytestmark = pytest.mark.django_db

RANKS = ["visitor", "player", "nobody", "Support", "Operator", "superuser"]
CONVERSATION, PLAYER = "chatlog/conversation/{conversation}/", "players/player/{player}/"
# Each address, and the least role that gets in.
LEAST = {
    "": "Support",
    "search/": "Support",
    "receipts/{receipt}/": "Support",
    "chatlog/conversation/": "Support",
    "players/player/": "Support",
    "soulmates/soulmate/": "Support",
    "support/report/": "Support",
    "support/erasurerequest/": "Support",
    "support/auditentry/": "Operator",
    **{CONVERSATION + page: "Support" for page in ("", "reason/", "filter/", "report/", "queue-erasure/")},
    **{CONVERSATION + page: "Operator" for page in ("reset/", "rebuild/", "reject-erasure/", "erase/")},
    **{PLAYER + page: "Support" for page in ("", "queue-erasure/")},
    **{PLAYER + page: "Operator" for page in ("export/", "suspend/", "lift/", "reject-erasure/", "erase/")},
    "staff/": "superuser",
    "staff/add/": "superuser",
    "staff/{member}/": "superuser",
}


@pytest.fixture
def ids(soulmate):
    receipt, member = Erasure.objects.create(kind="player", stage="done"), hire("Support", "colleague")
    return {
        "conversation": soulmate.conversation_id,
        "player": soulmate.player_id,
        "receipt": receipt.pk,
        "member": member.pk,
    }


def names(patterns):
    for pattern in patterns:
        yield from names(pattern.url_patterns) if isinstance(pattern, URLResolver) else [pattern.name]


def test_every_page_and_action_has_a_decision(ids):
    decided = {resolve("/admin/" + path.format(**ids)).url_name for path in LEAST}
    assert set(names(admin.site.get_urls())) - decided == {"login", "logout", "language", None}
    assert {CONVERSATION + each.slug + "/" for each in operations.ON_CONVERSATION} <= set(LEAST)
    assert {PLAYER + each.slug + "/" for each in operations.ON_PLAYER} <= set(LEAST)


@pytest.mark.parametrize("role", RANKS)
def test_each_role_gets_in_exactly_where_it_should(role, ids, soulmate):
    client = Client() if role == "visitor" else Agent(soulmate.player if role == "player" else hire(role))
    for path, least in LEAST.items():
        url = "/admin/" + path.format(**ids)
        if RANKS.index(role) >= RANKS.index(least):
            response = client.get(url, follow=True)
            assert response.status_code in (200, 405), path
            assert response.resolver_match.url_name != "login", path
            continue
        before = trail()
        for response in client.get(url), client.post(url, {"reason": "ticket", "understood": "on"}):
            if role in ("visitor", "player"):
                assert response.url.startswith("/admin/login/"), path
            else:
                assert response.status_code in (403, 405), path
        assert trail() == before, path


def test_the_groups_are_made_once_and_repaired():
    Group.objects.get(name="Support").permissions.clear()
    emit_post_migrate_signal(0, False, "default")
    granted = {group.name: {each.codename for each in group.permissions.all()} for group in Group.objects.all()}
    assert granted == {"Support": {"use_desk"}, "Operator": {"use_desk", "act_on_players", "view_auditentry"}}


def test_djangos_own_editing_pages_are_gone_even_for_a_superuser(superuser, soulmate):
    turn = talk(soulmate, "hello")
    superuser.open(soulmate)
    rows = [soulmate, soulmate.player, soulmate.conversation, turn, turn.logs.first(), AuditEntry.objects.first()]
    for row in [*rows, Report.objects.create(turn=turn, reason="wrong"), Group.objects.first()]:
        base = f"/admin/{row._meta.app_label}/{row._meta.model_name}/"
        for page in ("add/", *(f"{row.pk}/{name}/" for name in ("change", "delete", "history", "password"))):
            assert superuser.post(base + page, {"post": "yes"}).status_code == 404, base + page
        superuser.post(base, {"action": "delete_selected", "_selected_action": row.pk, "post": "yes"})
        row.refresh_from_db()
    for page in ("autocomplete/?app_label=soulmates&model_name=soulmate&field_name=player", "r/1/1/", "auth/"):
        assert superuser.get("/admin/" + page).status_code == 404
    assert not LogEntry.objects.exists()


@pytest.mark.parametrize("slug", ["export", "suspend", "queue-erasure", "erase"])
def test_an_operator_cannot_act_on_staff(operator, slug):
    assert operator.act(hire("Support"), slug).status_code == 403
    assert operator.act(operator.member, slug).status_code == 403


def test_an_operator_cannot_act_on_a_conversation_of_staff(operator):
    assert operator.act(new_soulmate(hire("Support")), "reset").status_code == 403


def test_a_superuser_suspends_staff_but_not_themselves(superuser, support):
    superuser.act(superuser.member, "suspend")
    superuser.act(support.member, "suspend")
    assert superuser.get("/admin/").status_code == 200
    assert support.get("/admin/").status_code == 302


def test_a_superuser_hires_promotes_and_dismisses(superuser, client):
    form = {"username": "newcomer", "role": "Support", "password1": PASSWORD, "password2": PASSWORD}
    assert superuser.post("/admin/staff/add/", form).status_code == 302
    client.post("/admin/login/", {"username": "newcomer", "password": PASSWORD})
    assert [client.get(path).status_code for path in ("/admin/", "/admin/support/auditentry/")] == [200, 403]

    change = f"/admin/staff/{Player.objects.get(username='newcomer').pk}/"
    superuser.post(change, {"role": "Operator"})
    assert client.get("/admin/support/auditentry/").status_code == 200
    superuser.post(change, {"role": "none", "password1": PASSWORD + "2", "password2": PASSWORD + "2"})
    assert client.get("/admin/").status_code == 302
    assert Player.objects.get(username="newcomer").check_password(PASSWORD + "2")
    assert [action for action, _ in trail()] == ["add_staff", "change_staff", "list", "change_staff", "set_password"]


@pytest.mark.parametrize(
    "change", [{"username": "SuperUser"}, {"password2": ""}, {"password1": "", "password2": ""}, {"role": "king"}]
)
def test_a_bad_staff_form_stores_nothing(superuser, change):
    form = {"username": "newcomer", "role": "Support", "password1": PASSWORD, "password2": PASSWORD}
    assert superuser.post("/admin/staff/add/", form | change).context["form"].errors
    assert Player.objects.count() == 1


def test_the_staff_form_touches_neither_a_player_nor_oneself(superuser, soulmate):
    form = {"role": "none", "password1": PASSWORD, "password2": PASSWORD}
    assert superuser.post(f"/admin/staff/{soulmate.player_id}/", form).status_code == 404
    assert superuser.post(f"/admin/staff/{superuser.member.pk}/", form).status_code == 403


def test_a_staff_session_lasts_a_shift(support):
    assert 11 * 3600 < support.session.get_expiry_age() <= 12 * 3600


def test_staff_switch_language(support, soulmate):
    response = support.post("/admin/language/", {"language": "ko", "next": address(soulmate)}, follow=True)
    assert response.redirect_chain == [(address(soulmate), 302)]
    assert '<html lang="ko"' in response.text
