from datetime import timedelta

from django.utils import timezone
from playwright.sync_api import expect

from aifriends.support.models import Report
from chatlog.models import ChatLog
from chatmemory.providers import get_provider
from soulmates import histories
from soulmates.formats.history import Line
from soulmates.models import Soulmate
from tests.fakes.model_server import Reply
from tests.players import until


def sent():
    return list(ChatLog.objects.filter(speaker="USER").order_by("pk").values_list("message", flat=True))


def fill_log(count):
    """One message an hour, up to now."""
    start = timezone.now() - timedelta(hours=count)
    lines = [Line(n % 2 == 0, f"line {n}.", start + timedelta(hours=n)) for n in range(count)]
    histories.store(Soulmate.objects.get(), lines, "import")


def test_the_last_turn_can_be_regenerated_edited_and_undone(visitor, model):
    score = visitor.meet().page.locator(".meter .score")
    model.script = [Reply("First.", delta=5), Reply("Second.", delta=2), Reply(status=401), Reply("Third.", delta=-1)]
    visitor.say("I baked bred")
    visitor.press("Regenerate")
    expect(score).to_have_text("Affection 2")
    expect(visitor.bubbles).to_contain_text(["freesia", "I baked bred", "Second."])

    visitor.press("Edit")
    visitor.page.get_by_role("textbox", name="Edit your last message").fill("I baked bread")
    visitor.press("Send again")
    visitor.sees("turned this server away")
    expect(visitor.bubbles).to_contain_text(["freesia", "I baked bred", "Second."])
    visitor.press("Try again")
    expect(visitor.bubbles).to_contain_text(["freesia", "I baked bread", "Third."])
    expect(score).to_have_text("Affection 0")

    visitor.press("Undo")
    visitor.confirm("Take it back")
    expect(visitor.bubbles).to_have_count(1)
    expect(visitor.box).to_have_value("I baked bread")
    expect(visitor.button("Undo")).to_be_hidden()
    expect(visitor.button("Honestly, it's been a rough one.")).to_be_visible()


def test_a_reply_shows_its_actions_and_milestones_and_can_be_copied_and_reported(visitor, model):
    visitor.meet().context.grant_permissions(["clipboard-read", "clipboard-write"])
    Soulmate.objects.update(affection_score=18)
    words = "*leans closer* I *really* think 2*3*4 is 24."
    model.script = [Reply(words, delta=4)]
    visitor.say("Quiz me")
    expect(visitor.bubbles.last.locator("em")).to_have_text(["leans closer", "really"])
    expect(visitor.bubbles.last).to_contain_text("2*3*4")
    expect(visitor.page.locator(".milestone")).to_contain_text(["Level 3! A new stage: Getting closer", "First hello"])
    expect(visitor.page.locator("#announcer")).to_contain_text(f"Haru: {words}")
    visitor.check_page()

    visitor.button("Message options").last.click()
    visitor.press("Copy")
    visitor.sees("Copied")
    assert visitor.page.evaluate("navigator.clipboard.readText()") == words

    visitor.button("Message options").last.click()
    visitor.press("Report")
    visitor.page.get_by_label("It is wrong or misleading").check()
    visitor.press("Send report")
    visitor.sees("Reported.")
    assert Report.objects.get().turn == ChatLog.objects.get(message=words).turn


def test_older_messages_load_on_scroll_and_search_jumps_to_them(visitor):
    visitor.meet()
    fill_log(200)
    visitor.page.reload()
    expect(visitor.bubbles).to_have_count(30)
    expect(visitor.bubbles.last).to_be_in_viewport()
    visitor.page.locator(".scroller").evaluate("scroller => scroller.scrollTop = 0")
    expect(visitor.bubbles).to_have_count(60)
    expect(visitor.page.get_by_text("line 170.")).to_be_in_viewport()
    days = visitor.page.locator(".day:visible").all_inner_texts()
    assert len(days) == len(set(days)) >= 3

    visitor.press("Search this chat")
    visitor.page.get_by_role("searchbox").fill("LINE 42.")
    visitor.press("Search")
    visitor.page.locator(".found button").click()
    expect(visitor.page.locator(".found-here .bubble")).to_have_text("line 42.")
    expect(visitor.page.locator(".found-here")).to_be_in_viewport()

    visitor.send("Back to today")
    expect(visitor.bubbles).to_contain_text(["line 199.", "Back to today", "Reply"])
    expect(visitor.bubbles.last).to_be_in_viewport()


def test_one_enter_sends_exactly_one_message_from_an_input_method(visitor):
    page = visitor.meet().page
    keyboard = visitor.context.new_cdp_session(page)

    def enter_while_composing(before, last):
        expect(page.locator(".talk.busy")).to_have_count(0)
        visitor.box.fill(before)
        keyboard.send("Input.imeSetComposition", {"text": last, "selectionStart": 1, "selectionEnd": 1})
        key = {"type": "rawKeyDown", "key": "Process", "code": "Enter", "windowsVirtualKeyCode": 229}
        keyboard.send("Input.dispatchKeyEvent", key)
        keyboard.send("Input.insertText", {"text": last})

    enter_while_composing("안녕하세", "요")
    page.keyboard.press("Enter")  # most systems then repeat the key
    expect(page.locator(".message:not(.pending)")).to_have_count(3)
    enter_while_composing("반가", "워")  # and some don't
    expect(page.locator(".message:not(.pending)")).to_have_count(5)
    expect(visitor.box).to_have_value("")

    enter_while_composing("", "猫")  # here Enter only picks the word
    page.keyboard.press("Shift+Enter")
    page.keyboard.type("cat")
    page.keyboard.press("Enter")
    expect(page.locator(".message:not(.pending)")).to_have_count(7)
    assert sent() == ["안녕하세요", "반가워", "猫\ncat"]


def test_the_helpline_shows_when_the_model_fails_and_stays_in_the_log(visitor, model):
    visitor.meet()
    model.script = [Reply(status=401)]
    visitor.send("I want to kill myself")
    expect(visitor.link("Call 988")).to_be_in_viewport()
    expect(visitor.link("Call 988")).to_have_attribute("href", "tel:988")
    assert visitor.page.locator(".figure img").get_attribute("src").endswith("/neutral.svg")
    visitor.check_page()
    visitor.press("Try again")
    expect(visitor.page.locator(".messages .helpline")).to_be_in_viewport()
    expect(visitor.page.locator(".milestone")).to_have_count(0)

    visitor.say("Write to me at someone@example.com")
    visitor.page.reload()
    visitor.sees("hidden from the AI")
    expect(visitor.page.locator(".messages .helpline")).to_contain_text("988")


def test_the_chat_page_is_light_however_long_the_log(new_visitor, monkeypatch):
    monkeypatch.setattr(get_provider(), "demo", True)
    first = new_visitor().meet()
    fill_log(500)
    visitor = new_visitor(storage_state=first.context.storage_state())  # with nothing cached
    bodies = []
    visitor.page.on("response", lambda response: response.request.resource_type == "image" or bodies.append(response))
    visitor.page.goto(first.page.url)
    expect(visitor.bubbles).to_have_count(30)
    visitor.sees("A small demo model is answering")
    weight = sum(len(response.body()) for response in bodies)
    print(f"The chat page takes {weight:,} bytes without images.")
    assert 20_000 < weight < 150_000


def test_a_reply_that_comes_in_one_piece_flows_in_by_whole_letters(new_visitor, model):
    words = "👩‍👩‍👧" * 40
    visitor = new_visitor(reduced_motion="no-preference").meet()
    visitor.page.clock.install(time=0)
    visitor.page.clock.pause_at(60)
    model.script = [Reply(words, chunks=1)]
    visitor.send("Show me your family")

    def next_frame():
        visitor.page.clock.run_for(40)
        return visitor.bubbles.last.text_content()

    expect(visitor.bubbles).to_have_count(3)
    steps = [until(next_frame), next_frame(), next_frame()]
    assert 0 < len(steps[0]) < len(steps[1]) < len(steps[2]) < len(words)
    assert {step.replace("👩‍👩‍👧", "") for step in steps} == {""}
    visitor.page.clock.resume()
    expect(visitor.button("Regenerate")).to_be_visible()
    expect(visitor.bubbles.last).to_have_text(words)


def test_no_asterisk_shows_while_a_reply_flows_in(new_visitor):
    page = new_visitor().meet().page
    shown = page.evaluate(
        """async (words) => {
            const { styledSoFar } = await import("/static/soulmates/js/actions.js");
            const parts = (length) => styledSoFar(words.slice(0, length + 1));
            return [...words].map((_, length) => parts(length).map((part) => part.textContent ?? part).join(""));
        }""",
        "*looks up* You are **so late**! *sighs*",
    )
    assert [text for text in shown if "*" in text] == []
    assert shown[-1] == "looks upYou are so late!sighs"
