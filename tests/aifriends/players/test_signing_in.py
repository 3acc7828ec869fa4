import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import OperationalError

from aifriends.players import accounts, services
from aifriends.players.models import Player
from aifriends.privacy import ledger
from aifriends.support.models import ErasureRequest, Report
from chatlog.models import Conversation
from soulmates.turns import offrecord
from tests.aifriends.players.visitors import account, ask_api, browser, faults, guest, sign_in, who
from tests.fakes.model_server import Reply
from tests.players import PERSONA, data, error, until


def test_a_guest_brings_soulmates_quick_chats_and_reports(player):
    owner, turn = account(), player.say("hello")
    Report.objects.create(turn_id=turn["id"], reason="wrong")
    quick = data(player.quick("a question"))["conversationId"]
    data(player.quick("a secret", offTheRecord=True))
    was = Player.objects.get(pk=player.id)
    assert offrecord.memory_ids(was.pk)

    sign_in(client := browser(was))

    assert who(client) == owner.pk
    error(player.http.get(player.path), 401)
    player.http.headers["Authorization"] = "Bearer " + services.issue_token(owner)
    assert player.log() == player.window() == ["hello", turn["aiMessage"]]
    assert data(player.http.get(f"/api/chat/soulmate/sessions/{quick}"))[0]["content"] == "a question"
    assert Report.objects.get().turn.conversation.player == owner
    assert list(Player.objects.all()) == [owner]
    assert not offrecord.memory_ids(was.pk)
    assert ledger.digest("merged", was.pk) in ledger.in_database()


def test_a_turn_that_is_running_lands_in_the_account(player, model):
    owner, gate = account(), threading.Event()
    model.script = [Reply("Still here.", hold=gate)]
    with ThreadPoolExecutor() as pool:
        turn = pool.submit(player.say, "hello")
        until(lambda: model.calls)
        sign_in(browser(Player.objects.get(pk=player.id)))
        gate.set()
        assert turn.result()["affectionScore"] == 1
    player.http.headers["Authorization"] = "Bearer " + services.issue_token(owner)
    assert player.log() == ["hello", "Still here."]
    assert list(Player.objects.all()) == [owner]


def test_a_write_that_comes_just_too_late_is_refused_as_signed_out(player, monkeypatch):
    owner = account()
    monkeypatch.setattr(services, "record_visit", lambda guest: accounts.adopt(owner, guest))
    error(player.http.post("/api/soulmates", json=PERSONA), 401)
    assert owner.soulmates.count() == 1


def test_every_table_that_points_at_a_player_is_moved_or_dropped_on_purpose():
    moved, dropped = {"Conversation", "Soulmate", "ErasureRequest"}, {"Token", "Session", "LogEntry"}
    assert {link.related_model.__name__ for link in Player._meta.related_objects} == moved | dropped


def test_a_request_to_erase_the_guest_does_not_become_one_to_erase_the_account(db):
    owner, was = account(), guest()
    for conversation in (None, was.conversations.get()):
        ErasureRequest.objects.create(player=was, conversation=conversation, reason="ticket", staff_id=owner.pk)
    sign_in(browser(was))
    assert owner.erasure_requests.get().conversation == owner.conversations.get()


def test_a_move_that_fails_halfway_leaves_the_guest_whole(db, monkeypatch):
    account()
    client = browser(was := guest())
    monkeypatch.setattr(ledger, "bury", lambda *arguments: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        sign_in(client)
    assert (who(client), was.soulmates.count(), was.conversations.count()) == (was.pk, 1, 1)


def test_a_move_that_loses_a_deadlock_starts_again(db, monkeypatch):
    owner, failures = account(), [OperationalError(1213, "Deadlock found")]

    def bury(*arguments):
        if failures:
            raise failures.pop()

    monkeypatch.setattr(ledger, "bury", bury)
    sign_in(client := browser(guest()))
    assert (who(client), owner.soulmates.count(), failures) == (owner.pk, 1, [])


def test_nothing_moves_without_the_password_or_between_accounts(db):
    account()
    client = browser(was := guest())
    assert faults(sign_in(client, password="wrong"))
    accounts.sign_up(was, username="juno", password="unused")
    sign_in(browser(Player.objects.get(pk=was.pk)))
    assert Conversation.objects.get().player == was


def test_nothing_moves_to_or_from_a_player_who_was_closed_meanwhile(db):
    owner, was = account(), guest()
    Player.objects.filter(pk=was.pk).update(is_active=False)
    accounts.adopt(owner, was)
    Player.objects.update(is_active=False)
    with pytest.raises(accounts.Closed):
        accounts.adopt(owner, was)
    assert Conversation.objects.get().player == was


def test_staff_who_played_as_a_guest_keep_their_soulmates_at_the_admin_door(db):
    staff, was = account(is_staff=True), guest()
    sign_in(client := browser(was), path="/admin/login/")
    assert (who(client), staff.soulmates.count()) == (staff.pk, 1)


@pytest.mark.parametrize("path", ["/account/sign-in", "/admin/login/"])
def test_guessing_is_slowed_for_the_guesser_alone_and_not_for_ever(db, path, clock, caplog):
    owner, guesser = account(is_staff=True), browser()
    for spelling in ["mina", "MINA"] * 4:
        assert faults(sign_in(guesser, spelling, "a wrong guess", path))
    refusal = sign_in(guesser, path=path)
    assert (refusal.status_code, who(guesser)) == (429, None)
    sign_in(elsewhere := browser(address="192.0.2.2"), path=path)
    assert who(elsewhere) == owner.pk
    clock.advance(int(refusal["Retry-After"]))
    sign_in(guesser, path=path)
    assert who(guesser) == owner.pk
    assert "mina" not in caplog.text.lower()
    assert "a wrong guess" not in caplog.text


def test_one_address_cannot_try_a_password_on_every_account(db, clock):
    client = browser()
    assert [sign_in(client, f"player{n}").status_code for n in range(61)] == [200] * 60 + [429]


def test_signing_in_correctly_is_never_held_against_anyone(db):
    account()
    assert {sign_in(browser()).status_code for _ in range(20)} == {302}


def test_a_guest_is_warned_and_then_erased_on_signing_out(db):
    client = browser(was := guest())
    for unwarned in (client.get("/account/sign-out"), client.post("/account/sign-out")):
        assert "erases your soulmates" in unwarned.text
        assert "/account/sign-up" in unwarned.text
        assert who(client) == was.pk
    assert client.post("/account/sign-out", {"warned": "yes"})["Clear-Site-Data"] == '"storage"'
    assert who(client) is None
    assert Conversation.objects.get().is_erased


def test_a_guest_with_a_token_is_not_erased_on_signing_out(db):
    client = browser(was := guest())
    token = services.issue_token(was)
    assert "Only your API tokens" in client.get("/account/sign-out").text
    client.post("/account/sign-out", {"warned": "yes"})
    assert (who(client), ask_api(token), Conversation.objects.get().is_erased) == (None, 200, False)


def test_signing_out_of_an_account_takes_a_post_and_ends_only_that_session(db):
    owner = account()
    client, other_device = browser(owner), browser(owner)
    client.get("/account/sign-out")
    assert who(client) == owner.pk
    client.post("/account/sign-out")
    assert (who(client), who(other_device), owner.sessions.count()) == (None, owner.pk, 1)
