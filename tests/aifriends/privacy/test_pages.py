import pytest
from django.test import Client
from django.urls import reverse

from aifriends.players import services
from aifriends.players.models import Player
from aifriends.privacy.models import Erasure
from tests.aifriends.privacy.data import sweep


@pytest.fixture
def browser(transactional_db):
    return Client(headers={"Accept-Language": "en", "Host": "localhost"})


def statement(browser):
    return browser.get(reverse("privacy")).text


def test_the_page_is_open_to_all_and_follows_the_settings(browser, settings):
    page = statement(browser)
    assert "after 30 days without a message" in page
    assert "kept until you delete the soulmate" in page
    assert "Masked in the chat log too: resident registration numbers, card numbers" in page
    assert reverse("erase") not in page
    settings.CHAT_MEMORY_RETENTION_DAYS, settings.CHAT_LOG_RETENTION_DAYS = 1, 90
    page = statement(browser)
    assert "after 1 day without a message" in page
    assert "deleted 90 days after it was stored" in page


@pytest.mark.parametrize(
    ("provider", "address", "says"),
    [
        ("embedded", "", "It runs on this server"),
        ("openai", "", "OpenAI runs it (api.openai.com)"),
        ("gemini", "", "Google runs it"),
        ("openai", "http://localhost:11434/v1", "another program on this server"),
        ("openai", "https://me:hunter2@models.example/v1?key=hunter2", "It runs at models.example,"),
    ],
)
def test_it_names_who_gets_the_text(browser, configure, provider, address, says):
    configure(provider=provider, base_url=address)
    assert (statement(browser).count(says), "compares meanings" in statement(browser)) == (1, False)
    configure(embedding_provider=provider, embedding_base_url=address)
    assert (statement(browser).count(says), "hunter2" in statement(browser)) == (2, False)


def test_a_player_exports_confirms_and_gets_a_receipt(browser):
    player = services.create_guest(nickname="zebra")
    browser.force_login(player)
    assert str(player.pk) in statement(browser)
    assert b"zebra" in browser.get(reverse("export")).getvalue()
    assert [browser.get(reverse("erase")).status_code, browser.post(reverse("erase")).status_code] == [200, 200]
    assert not Erasure.objects.exists()
    response = browser.post(reverse("erase"), {"understood": "on"})
    assert "storage" in response["Clear-Site-Data"]
    assert "is being erased" in browser.get(response.url).text
    assert browser.get(reverse("erase")).status_code == 302
    sweep()
    receipt = browser.get(response.url).text
    assert ("Your data is erased" in receipt, str(player.pk) in receipt, Player.objects.count()) == (True, False, 0)


def test_staff_are_told_why_they_cannot_erase_themselves(browser):
    browser.force_login(Player.objects.create(username="staff", is_staff=True, language="en"))
    assert "A staff account" in browser.post(reverse("erase"), {"understood": "on"}).text
    assert not Erasure.objects.exists()


def test_another_site_cannot_erase_a_player(transactional_db):
    browser = Client(enforce_csrf_checks=True)
    browser.force_login(services.create_guest())
    assert browser.post(reverse("erase"), {"understood": "on"}).status_code == 403
    assert not Erasure.objects.exists()
