from datetime import timedelta

from django.core.management import call_command
from django.utils import timezone
from playwright.sync_api import expect

from chatlog.models import Turn
from chatmemory import book
from chatmemory.models import Fact
from chatmemory.providers import get_provider
from soulmates.models import Soulmate
from tests.fakes.model_server import Reply


def test_the_memory_book_and_summary_can_be_read_and_corrected(visitor, model):
    page = visitor.meet().page
    visitor.say("My cat is called Biscuit")
    memory_id = Soulmate.objects.get().memory_id
    Fact.objects.filter(pk=book.add_fact(memory_id, text="Has a cat").pk).update(quote="My cat is called Biscuit")
    visitor.link("Memories").click()
    facts = page.locator("#facts li")
    expect(facts).to_contain_text(["My cat is called Biscuit"])

    visitor.expects("status of 400")
    page.get_by_label("A new fact").fill("x" * 1001)
    visitor.press("Add")
    visitor.sees("1000")
    page.get_by_label("A new fact").fill("Plays the viola")
    visitor.press("Add")
    expect(facts).to_have_count(2)
    page.get_by_role("searchbox").fill("VIOLA")
    expect(facts).to_have_count(1)
    visitor.press("Pin")
    expect(visitor.button("Pin")).to_have_attribute("aria-pressed", "true")
    visitor.press("Edit")
    page.get_by_role("textbox", name="Edit this fact").fill("Plays the viola badly")
    visitor.confirm("Save")
    expect(facts).to_contain_text(["badly"])

    page.get_by_role("searchbox").fill("biscuit")
    expect(page.locator("#messages li")).to_contain_text(["Biscuit"])
    visitor.press("Delete")
    visitor.sees("the memory of the message that it came from")
    visitor.confirm("Delete")
    visitor.sees("No fact contains that.")
    page.get_by_label("The story so far").fill("We met in the rain.")
    visitor.press("Save summary")
    visitor.sees("Saved")

    visitor.link("Talk").click()
    visitor.say("What do I play?")
    assert all(words in model.calls[-1].text for words in ("viola badly", "We met in the rain."))
    visitor.press("Remembered")
    expect(page.get_by_role("dialog")).to_contain_text("Plays the viola badly")
    visitor.link("See all memories").click()
    visitor.press("Forget everything")
    visitor.confirm("Forget everything")
    expect(facts).to_have_count(0)
    expect(page.get_by_label("The story so far")).to_have_value("")
    expect(page.locator("#messages li.forgotten")).to_have_count(5)


def test_a_forgotten_turn_stays_in_the_log_and_leaves_the_prompt(visitor, model):
    visitor.meet().say("I ate the last dumpling")
    visitor.button("Message options").last.click()
    visitor.press("Make Haru forget this")
    visitor.confirm("Forget")
    visitor.sees("Haru has forgotten it.")
    visitor.say("Who ate it?")
    assert "dumpling" not in model.calls[-1].text
    visitor.page.reload()
    expect(visitor.page.locator(".forgotten")).to_contain_text(["dumpling", "Forgotten"])


def test_after_time_away_the_rebuild_is_offered_first_and_then_the_soulmate_speaks(visitor, model):
    visitor.meet().say("I'm off to Jeju for a while")
    call_command("cleanup", "--as-of", f"{timezone.now() + timedelta(days=40):%Y-%m-%d}")
    Soulmate.objects.update(last_talked_at=timezone.now() - timedelta(days=40))
    model.script = [Reply("How was Jeju?")]
    visitor.page.reload()
    visitor.sees("Haru's memories have faded")
    assert not Turn.objects.filter(kind="opener").exists()
    visitor.press("Bring them back")
    expect(visitor.bubbles.last).to_have_text("How was Jeju?")
    assert "off to Jeju" in model.calls[-1].text

    Soulmate.objects.update(last_opener_at=timezone.now() - timedelta(days=2))
    model.script = [Reply("There you are again.")]
    visitor.page.reload()
    expect(visitor.bubbles).to_contain_text(["How was Jeju?", "There you are again."])


def test_the_memory_page_promises_no_summary_from_the_demo_model(new_visitor, monkeypatch):
    monkeypatch.setattr(get_provider(), "demo", True)
    visitor = new_visitor().meet()
    book.add_fact(Soulmate.objects.get().memory_id, text="I have a cat")
    Fact.objects.update(quote="I have a cat")
    visitor.link("Memories").click()
    expect(visitor.page.get_by_placeholder("The demo model writes no summary")).to_be_visible()
    expect(visitor.page.get_by_text("I have a cat").filter(visible=True)).to_have_count(1)
