import pytest
from playwright.sync_api import expect

from aifriends.privacy.tasks import erase_due
from aifriends.support.models import AuditEntry
from chatmemory import recall
from soulmates.models import Soulmate
from tests.aifriends.support.staff import PASSWORD, address, hire
from tests.fakes.model_server import Reply
from tests.players import data, history, small_talk


@pytest.fixture
def sign_in(new_visitor):
    def as_role(role, size="desktop", **options):
        agent = new_visitor(size, **options)
        agent.page.goto("/admin/")
        agent.page.locator("[name=username]").fill(hire(role).username)
        agent.page.locator("[name=password]").fill(PASSWORD)
        agent.press("Log in")
        agent.sees("Daily players")
        return agent

    return as_role


def search(agent, term):
    agent.page.get_by_label("Search the desk").fill(term)
    agent.press("Search")


def test_support_finds_out_why_a_birthday_was_forgotten(sign_in, player, model):
    said = player.say("My birthday is on 14 March <b>exactly</b>")
    data(player.upload(history(*small_talk(30))), 201)
    while recall.index(Soulmate.objects.get().memory_id):
        pass
    remembered = player.say("When is my birthday?")
    data(player.http.delete(player.path + "/memory"))
    model.script = [Reply("No idea, sorry.")]
    forgot = player.say("And now, when is my birthday?")

    agent = sign_in("Support")
    page = agent.page
    search(agent, player.id)
    agent.link("Sora").click()
    agent.sees("Why do you need to read this conversation?")
    assert "birthday" not in page.content()
    agent.press("The player asked for help")
    expect(page.locator(".bubble", has_text="No idea, sorry.")).to_be_in_viewport()
    expect(page.locator(".memory").get_by_text("No idea, sorry.")).to_be_in_viewport()

    page.get_by_label("Find in this conversation").fill("birthday")
    agent.press("Filter")
    expect(page.locator(".turn")).to_have_count(3)
    assert "birthday" not in page.url
    first, second, third = (page.locator(f"#turn-{turn['id']}") for turn in (said, remembered, forgot))
    expect(first).to_contain_text("14 March <b>exactly</b>")
    expect(first).to_contain_text("Forgotten at the player's wish")
    first.get_by_role("link", name="Trace").click()
    expect(second).to_contain_text("Was given the traced turn, by recall")
    expect(third).to_contain_text("Was not given the traced turn")
    second.locator("summary").click()
    expect(second.locator(".given").get_by_text("14 March")).to_be_visible()
    page.go_back()
    expect(page.locator(".turn")).to_have_count(3)
    assert set(AuditEntry.objects.filter(action__in=["read", "find"]).values_list("reason")) == {("ticket",)}


def test_support_cannot_erase_but_queues_it_for_an_operator(sign_in, player):
    support = sign_in("Support")
    search(support, player.id)
    expect(support.page.locator(".operations a")).to_have_text(["Queue account erasure"])
    expect(support.page.locator("nav a", has_text="Staff").or_(support.link("Audit trail"))).to_have_count(0)
    account = support.page.url
    support.expects("status of 403")
    for forbidden in (account + "erase/", account + "export/", "/admin/staff/add/", "/admin/support/auditentry/"):
        assert support.page.goto(forbidden).status == 403
        support.sees("Not allowed")
    support.page.goto(account + "queue-erasure/")
    support.page.get_by_label("The player's privacy request").check()
    support.press("Queue account erasure")
    support.sees("Erasure queued")
    assert player.http.get(player.path).status_code == 200

    operator = sign_in("Operator")
    operator.link("Erasures 1").click()
    operator.link("Confirm").click()
    operator.page.get_by_label("I understand").check()
    operator.press("Erase player")
    operator.sees("Access has ended")
    assert player.http.get(player.path).status_code == 401
    erase_due()
    search(support, player.id)
    support.sees("The erasure is complete.")


def test_a_report_opens_at_its_turn_and_leaves_the_queue(sign_in, player, model):
    data(player.upload(history(*small_talk(30))), 201)
    model.script = [Reply("Something unkind.")]
    turn = player.say("hello")
    data(player.upload(history(*small_talk(30), date="2026-04-01T12:00:00Z")), 201)
    data(player.http.post("/api/reports", json={"turnId": turn["id"], "reason": "harmful"}), 201)
    agent = sign_in("Support")
    agent.link("Reports 1").click()
    agent.press("Read to review")
    expect(agent.page.get_by_text("Something unkind.")).to_be_in_viewport()
    agent.press("Uphold")
    agent.sees("No reports.")


@pytest.mark.parametrize(("size", "scheme"), [("desktop", "dark"), ("phone", "light")])
def test_the_pages_fit_and_are_accessible(sign_in, player, model, size, scheme):
    turn = player.say("word" * 500)
    data(player.http.post("/api/reports", json={"turnId": turn["id"], "reason": "wrong"}), 201)
    soulmate = Soulmate.objects.get()
    agent = sign_in("superuser", size, color_scheme=scheme)
    agent.check_page()
    agent.page.goto("/admin/support/report/")
    agent.check_page()
    agent.press("Read to review")
    agent.sees("What the model remembers now")
    agent.check_page()
    for path in (address(soulmate.player), address(soulmate) + "erase/", "/admin/support/auditentry/"):
        agent.page.goto(path)
        agent.check_page()
    agent.press("한국어")
    expect(agent.page.locator("html")).to_have_attribute("lang", "ko")
