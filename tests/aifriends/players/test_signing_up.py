import unicodedata

import pytest
from django.core.management import CommandError, call_command

from aifriends.players import accounts, forms, services
from aifriends.players.models import Player
from tests.aifriends.players.visitors import PASSWORD, account, ask_api, browser, faults, guest, sign_in, sign_up, who

pytestmark = pytest.mark.django_db


def test_a_guest_becomes_an_account_and_keeps_everything():
    player = guest()
    client, token = browser(player), services.issue_token(player)
    old_session = client.session.session_key
    assert sign_up(client).url == "/soulmates/"
    player.refresh_from_db()
    assert (player.username, player.is_guest, player.soulmates.count()) == ("mina", False, 1)
    assert (who(client), ask_api(token)) == (player.pk, 200)
    assert not player.sessions.filter(pk=old_session).exists()
    sign_in(other_device := browser())
    assert who(other_device) == player.pk


def test_a_newcomer_must_confirm_being_an_adult():
    client = browser()
    assert faults(sign_up(client)) == {"adult"}
    assert not Player.objects.exists()
    sign_up(client, adult="on")
    assert who(client) == Player.objects.get(username="mina", is_guest=False).pk


@pytest.mark.parametrize(
    ("taken", "spelling"),
    [("mina", "MINA"), ("mina", "ｍｉｎａ"), ("mina", " mina "), ("민아", unicodedata.normalize("NFD", "민아"))],
)
def test_every_spelling_of_a_username_is_one_account(taken, spelling):
    owner, client = account(taken), browser()
    assert faults(sign_up(client, spelling, adult="on")) == {"username"}
    sign_in(client, spelling)
    assert who(client) == owner.pk


@pytest.mark.parametrize(
    "username",
    ["guest-1", "GUEST-1", "ｇｕｅｓｔ-1", "mína", "mіna", "mi\u200bna", "a b", "terminal:player", "a\0", ""],
)
def test_reserved_and_look_alike_usernames_are_refused_everywhere(username):
    account()
    assert faults(sign_up(browser(), username, adult="on")) == {"username"}
    assert faults(sign_in(browser(), username))


def test_usernames_that_differ_are_distinct_on_every_database():
    names = ["mina", "mi.na", "mi-na", "mi_na", "mi+na", "mi@na", "민아", "미나", "밎아", "mina1", "mina01"]
    assert [sign_up(browser(), name, adult="on").status_code for name in names] == [302] * len(names)


def test_createsuperuser_follows_the_same_rules():
    call_command("createsuperuser", username="Admin", interactive=False, verbosity=0)
    assert Player.objects.get().username == "admin"
    with pytest.raises(CommandError, match="taken"):
        call_command("createsuperuser", username="ADMIN", interactive=False)
    with pytest.raises(CommandError, match="Hangul"):
        call_command("createsuperuser", username="ádmin", interactive=False)


@pytest.mark.parametrize("password", ["short1", "password123", "84629173504", "moonlighter1"])
def test_weak_passwords_are_refused(password):
    assert faults(sign_up(browser(), "moonlighter", password, adult="on")) == {"password"}


def test_a_mistyped_second_password_is_refused():
    assert faults(sign_up(browser(), adult="on", password_again=PASSWORD + "!")) == {"password_again"}


def test_losing_a_race_for_a_username_leaves_nothing_behind(monkeypatch):
    monkeypatch.setattr(forms.SignUpForm, "clean", lambda form: account() and None)
    assert faults(sign_up(browser(), adult="on")) == {"username"}
    assert Player.objects.count() == 1


def test_a_guest_who_was_closed_meanwhile_stays_closed():
    player = guest()
    Player.objects.update(is_active=False)
    with pytest.raises(accounts.Closed):
        accounts.sign_up(player, username="mina", password=PASSWORD)
    assert list(Player.objects.values_list("is_guest", "is_active")) == [(True, False)]


@pytest.mark.parametrize(("mail", "stored"), [("", ""), ("smtp://127.0.0.1", "mina@example.com")])
def test_an_address_is_kept_only_where_it_is_of_use(settings, mail, stored):
    settings.EMAIL_URL = mail
    sign_up(browser(), adult="on", email="mina@example.com")
    assert Player.objects.get().email == stored


@pytest.mark.parametrize("enter", [sign_in, lambda client, **fields: sign_up(client, "juno", adult="on", **fields)])
@pytest.mark.parametrize(
    ("wanted", "reached"),
    [("/quick/", "/quick/")]
    + [(url, "/soulmates/") for url in ("https://x.example", "//x.example", "/\\x.example", "javascript:alert(1)")],
)
def test_next_leads_only_to_this_site(enter, wanted, reached):
    account()
    assert enter(browser(), next=wanted).url == reached
