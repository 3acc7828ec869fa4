import threading

from playwright.sync_api import expect

from chatlog.models import Conversation
from tests.fakes.model_server import Reply


def test_a_quick_chat_takes_a_mood_survives_a_reload_and_can_be_reopened(visitor, model):
    page = visitor.meet().page
    page.goto("/quick/")
    page.get_by_role("link", name="New quick chat").click()
    page.get_by_label("anxious").check()
    model.script = [Reply("Tell me all about it, from the very start.", hold=(release := threading.Event()))]
    visitor.send("Long day")
    expect(visitor.bubbles).to_contain_text(["Long day", "Tell me"])
    page.reload()
    expect(visitor.bubbles).to_contain_text(["Long day", "Tell me"])
    release.set()
    expect(visitor.button("Yes")).to_be_visible()
    assert ["anxious" in call.text for call in model.calls] == [True]

    visitor.link("Earlier conversations").click()
    visitor.link("Long day").click()
    expect(visitor.bubbles).to_have_count(2)
    visitor.say("Still here")
    assert ("user", "Long day") in model.calls[-1].messages
    visitor.press("Menu", "Delete this conversation")
    visitor.confirm("Delete")
    visitor.sees("None yet.")


def test_off_the_record_leaves_nothing_in_the_browser_or_the_database(visitor, model):
    page = visitor.meet().page
    page.goto("/quick/")
    page.get_by_role("link", name="Off the record").click()
    model.script = [Reply(status=401)]
    visitor.send("a secret")
    expect(visitor.button("Try again")).to_be_visible()
    assert "secret" not in visitor.stored()
    visitor.press("Try again")
    expect(visitor.button("Yes")).to_be_visible()
    visitor.box.fill("another secret")
    assert "secret" not in visitor.stored()

    page.reload()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Off the record")
    expect(visitor.bubbles).to_contain_text(["a secret", "Reply"])
    expect(visitor.box).to_have_value("")
    visitor.say("one more")
    assert ("user", "a secret") in model.calls[-1].messages
    assert not Conversation.objects.filter(is_quick=True).exists()
