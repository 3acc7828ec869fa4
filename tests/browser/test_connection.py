"""Reloads, dropped connections and second tabs."""

import threading

import pytest
from playwright.sync_api import expect

from chatlog.models import Turn
from tests.browser.test_chat import sent
from tests.fakes.model_server import Reply

STORY = "Once upon a time there was a very long and winding reply. " * 3 + "The end."


@pytest.fixture
def held(model):
    """The next reply stalls in its middle, until this is set."""
    release = threading.Event()
    model.script = [Reply(STORY, hold=release, hold_at=0.5)]
    yield release
    release.set()


def test_a_reload_and_a_second_tab_both_pick_up_a_reply(visitor, new_visitor, size, model, held):
    visitor.meet().send("Tell me a story")
    expect(visitor.bubbles.last).to_contain_text("Once upon")
    visitor.box.fill("and then")
    visitor.page.reload()
    elsewhere = new_visitor(size, storage_state={"cookies": visitor.context.cookies()})
    elsewhere.page.goto(visitor.page.url)
    for each in (visitor, elsewhere):
        expect(each.bubbles).to_contain_text(["freesia", "Tell me a story", "Once upon"])
    held.set()
    for each in (visitor, elsewhere):
        expect(each.bubbles.last).to_have_text(STORY)
        expect(each.page.locator(".meter .score")).to_have_text("Affection 1")
        expect(each.bubbles).to_have_count(3)
    expect(visitor.box).to_have_value("and then")
    assert len(model.calls) == 1


def test_a_connection_that_drops_in_mid_reply_picks_it_up(visitor, model):
    def cut(route):
        whole = route.fetch()
        route.fulfill(response=whole, body=whole.text().split("event: done")[0])

    model.script = [Reply(STORY)]
    visitor.meet().page.route("**/api/chat/stream", cut, times=1)
    visitor.say("Tell me a story")
    visitor.sees("Reconnecting")
    expect(visitor.bubbles.last).to_have_text(STORY)
    assert (len(model.calls), sent()) == (1, ["Tell me a story"])


def test_a_failed_message_stays_in_the_box_and_its_retry_keeps_the_key(visitor, model):
    keys = []
    visitor.meet().page.on("request", lambda request: keys.append(request.headers.get("idempotency-key")))
    model.script = [Reply(status=401), Reply(status=401)]
    visitor.send("Are we still on?")
    visitor.sees("turned this server away")
    expect(visitor.bubbles).to_have_count(1)
    visitor.page.reload()
    expect(visitor.box).to_have_value("Are we still on?")
    visitor.press("Send", "Try again")
    expect(visitor.button("Yes")).to_be_visible()
    expect(visitor.box).to_have_value("")
    visitor.say("Are we still on?")
    first, second, third, fresh = filter(None, keys)
    assert first == second == third != fresh
    assert Turn.objects.filter(kind="chat", outcome="ok").count() == 2


@pytest.mark.parametrize("size", ["phone"])
def test_a_log_that_cannot_be_read_is_an_error_and_not_an_empty_chat(visitor):
    visitor.meet().expects("ERR_FAILED")
    visitor.page.route("**/chat/logs*", lambda route: route.abort(), times=1)
    visitor.page.reload()
    visitor.sees("The server can't be reached.")
    expect(visitor.page.locator("#intro")).to_be_hidden()
    visitor.press("Try again")
    expect(visitor.bubbles).to_have_count(1)


def test_two_soulmates_in_two_tabs_never_mix(visitor, model, held):
    other = visitor.meet("haru").another_tab().meet("doyun")
    visitor.send("For Haru")
    expect(visitor.bubbles.last).to_contain_text("Once upon")
    other.say("For Doyun")
    assert "For Haru" not in model.calls[-1].text
    held.set()
    expect(visitor.bubbles.last).to_have_text(STORY)
    for tab, name in ((visitor, "Haru"), (other, "Doyun")):
        tab.box.fill(f"Draft for {name}")
    for tab, name in ((visitor, "Haru"), (other, "Doyun")):
        tab.page.reload()
        expect(tab.page.locator(".mine .bubble")).to_have_text([f"For {name}"])
        expect(tab.box).to_have_value(f"Draft for {name}")


@pytest.mark.parametrize("size", ["desktop"])
def test_a_tab_catches_up_when_the_player_returns_to_it(visitor):
    other = visitor.meet().another_tab().meet()
    other.say("Said in the other tab")
    visitor.page.evaluate("dispatchEvent(new Event('focus'))")
    expect(visitor.bubbles).to_have_count(3)
    expect(visitor.page.locator(".meter .score")).to_have_text("Affection 1")


@pytest.mark.parametrize("size", ["desktop"])
def test_a_draft_does_not_outlive_signing_out_even_in_another_tab(visitor):
    visitor.meet().box.fill("a secret")
    assert "a secret" in visitor.stored()
    other = visitor.another_tab()
    other.page.goto("/settings/")
    other.link("Sign out").click()
    other.press("Erase everything and sign out")
    expect(visitor.link("Sign in")).to_be_visible()
    assert "a secret" not in visitor.stored()
    expect(visitor.meet().box).to_have_value("")
