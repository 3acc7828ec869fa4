import re
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.db import OperationalError, connection
from django.utils import timezone

from aifriends.players import accounts, middleware, services
from aifriends.players.models import Player, Session, Token
from tests.aifriends.players.visitors import (
    NEW_PASSWORD,
    PASSWORD,
    account,
    ask_api,
    browser,
    faults,
    guest,
    sign_in,
    twice,
    who,
)

pytestmark = pytest.mark.django_db


def test_a_token_is_shown_once_stored_hashed_and_revocable():
    client = browser(guest())
    made = client.post("/account/", {"name": "<b>my bot</b>"})
    token, row = re.search(r"aif_[\w-]+", made.text)[0], Token.objects.values().get()
    assert (ask_api(token), ask_api(row["digest"])) == (200, 401)
    assert "no-store" in made["Cache-Control"]
    listing = client.get("/account/").text
    assert "&lt;b&gt;my bot" in listing
    assert token not in listing + str(row) + str(dict(client.session)) + str(client.cookies)
    client.post(f"/account/tokens/{row['id']}/revoke")
    assert ask_api(token) == 401


def test_a_player_has_at_most_twenty_tokens():
    client = browser(account())
    assert [bool(faults(client.post("/account/", {"name": "bot"}))) for _ in range(21)] == [False] * 20 + [True]
    assert Token.objects.count() == 20


def test_a_new_password_ends_every_other_way_in():
    owner = account()
    client, other_device, token = browser(owner), browser(owner), services.issue_token(owner)
    wrong = client.post("/account/password", {"current_password": "wrong"} | twice(NEW_PASSWORD))
    assert (faults(wrong), ask_api(token)) == ({"current_password"}, 200)
    client.post("/account/password", {"current_password": PASSWORD} | twice(NEW_PASSWORD))
    assert (who(client), who(other_device), ask_api(token)) == (owner.pk, None, 401)
    assert [sign_in(browser(), password=each).status_code for each in (PASSWORD, NEW_PASSWORD)] == [200, 302]


def test_changing_the_address_takes_the_password_which_cannot_be_guessed_at_leisure():
    client = browser(account())

    def change(email, password):
        return client.post("/account/email", {"email": email, "current_password": password}).status_code

    assert change("mina@example.com", PASSWORD) == 302
    assert [change("other@example.com", "wrong") for _ in range(9)] == [200] * 8 + [429]
    assert Player.objects.get().email == "mina@example.com"


def test_a_write_in_flight_does_not_bring_an_erased_player_back():
    owner = account()
    Player.objects.all().delete()
    accounts.set_password(owner, NEW_PASSWORD)
    accounts.set_email(owner, "mina@example.com")
    assert not Player.objects.exists()


def test_erasure_ends_tokens_and_sessions_at_once():
    player = guest()
    client, token = browser(player), services.issue_token(player)
    response = browser().delete("/api/players/me", headers={"Authorization": f"Bearer {token}"})
    assert (response.status_code, ask_api(token), who(client)) == (202, 401, None)
    assert browser().get(f"/api/erasures/{response.json()['data']['receiptId']}").json()["data"]["status"] == "pending"


def test_a_browser_whose_session_is_due_for_renewal_still_gets_its_receipt():
    response = browser(guest()).delete("/api/players/me")
    assert (response.status_code, Session.objects.count()) == (202, 0)


@pytest.mark.django_db(transaction=True)
def test_a_returning_player_can_read_while_the_database_takes_no_writes():
    def full_disk(execute, sql, *arguments):
        if sql.startswith("UPDATE"):
            raise OperationalError
        return execute(sql, *arguments)

    player = guest()
    client, token, now = browser(player), services.issue_token(player), timezone.now()
    Player.objects.update(last_seen_at=now - timedelta(days=1))
    Token.objects.update(expires_at=now + timedelta(days=1))
    with connection.execute_wrapper(full_disk):
        assert (client.get("/account/").status_code, ask_api(token)) == (200, 200)


def test_cookie_and_token_last_400_days_from_the_last_visit(monkeypatch):
    player = guest()
    client, token, now = browser(player), services.issue_token(player), timezone.now()
    monkeypatch.setattr(timezone, "now", lambda: now)
    monkeypatch.setattr(middleware, "time", SimpleNamespace(time=lambda: now.timestamp()))
    for _ in range(3):
        now += timedelta(days=399)
        visit = client.get("/account/")
        assert (visit.status_code, visit.cookies["sessionid"]["max-age"], ask_api(token)) == (200, 400 * 86400, 200)
    now += timedelta(days=401)
    assert (client.get("/account/").status_code, ask_api(token)) == (302, 401)
