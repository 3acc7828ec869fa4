import re
import smtplib
from datetime import datetime, timedelta

import pytest
from django.contrib.auth.tokens import default_token_generator
from kombu.exceptions import OperationalError

from aifriends.players import services, tasks
from aifriends.players.models import Player
from tests.aifriends.players.visitors import NEW_PASSWORD, account, ask_api, browser, faults, sign_in, twice, who

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def _mail(settings, monkeypatch):
    settings.EMAIL_URL, settings.SITE_URL = "smtp://127.0.0.1", "https://chat.example"
    monkeypatch.setattr(tasks.send_reset_links, "delay", tasks.send_reset_links)


def ask(email="mina@example.com", address="192.0.2.1", **options):
    return browser(address=address).post("/account/reset", {"email": email}, **options)


def link_in(mail):
    return re.search(r"^https://chat\.example(/\S+)$", mail.body, re.MULTILINE)[1]


def works(link):
    return "password_again" in browser().get(link, follow=True).text


def test_the_link_sets_a_password_once_and_ends_every_other_way_in(mailoutbox):
    owner = account(email="Mina@example.com")
    old_device, token, client = browser(owner), services.issue_token(owner), browser()
    ask()
    form = client.get(link := link_in(mailoutbox[0])).url
    assert faults(client.post(form, twice("password"))) == {"password"}
    assert client.post(form, twice(NEW_PASSWORD)).url == "/account/sign-in"
    assert (who(old_device), ask_api(token), works(link)) == (None, 401, False)
    sign_in(client, password=NEW_PASSWORD)
    assert who(client) == owner.pk


@pytest.mark.parametrize("change", ["an hour passes", "suspension", "another address"])
def test_a_link_goes_stale(mailoutbox, monkeypatch, change):
    account(email="mina@example.com")
    ask()
    assert works(link := link_in(mailoutbox[0]))
    if change == "an hour passes":
        monkeypatch.setattr(default_token_generator, "_now", lambda: datetime.now() + timedelta(minutes=61))  # noqa: DTZ005
    else:
        Player.objects.update(**({"is_active": False} if change == "suspension" else {"email": "new@example.com"}))
    assert not works(link)


def test_known_and_unknown_addresses_get_the_same_answer(mailoutbox):
    account(email="mina@example.com")
    known, unknown = ask(follow=True), ask("nobody@example.com", follow=True)
    assert known.redirect_chain == unknown.redirect_chain == [("/account/sign-in", 302)]
    assert list(known.context["messages"]) == list(unknown.context["messages"]) != []
    assert [mail.to for mail in mailoutbox] == [["mina@example.com"]]


def test_the_host_header_has_no_say_in_the_link(settings, mailoutbox):
    settings.ALLOWED_HOSTS = ["*"]
    account(email="mina@example.com")
    ask(headers={"Host": "other.example"})
    assert link_in(mailoutbox[0])
    assert "other.example" not in mailoutbox[0].body


def test_a_mailbox_cannot_be_flooded(mailoutbox):
    for name in ("mina", "juno"):
        account(name, email="mina@example.com")
    assert {ask(address=f"192.0.2.{n}").status_code for n in range(6)} == {302}
    assert [mail.body.count("https://") for mail in mailoutbox] == [2, 2, 2]


def test_one_address_cannot_ask_without_end():
    assert [ask(f"player{n}@example.com").status_code for n in range(11)] == [302] * 10 + [429]


def test_without_mail_there_is_no_reset(settings):
    assert "/account/reset" in browser().get("/account/sign-in").text
    settings.EMAIL_URL = ""
    assert "/account/reset" not in browser().get("/account/sign-in").text
    assert ask().status_code == 404


def test_a_broker_that_is_down_gets_a_clear_message(monkeypatch):
    def refuse(*arguments):
        raise OperationalError

    monkeypatch.setattr(tasks.send_reset_links, "delay", refuse)
    assert "No mail can be sent" in ask().text


def test_a_refused_mail_is_logged_without_its_address(monkeypatch, caplog):
    def refuse(subject, body, sender, to):
        raise smtplib.SMTPRecipientsRefused({to[0]: (550, b"no such mailbox")})

    account(email="mina@example.com")
    monkeypatch.setattr(tasks, "send_mail", refuse)
    assert ask().status_code == 302
    assert "EMAIL_URL" in caplog.text
    assert "mina" not in caplog.text
