from playwright.sync_api import expect

from tests.fakes.model_server import Reply


def test_three_clicks_to_the_first_message_and_on_after_a_restart(new_visitor, size, program, model):
    server = program().serve()
    visitor = new_visitor(size, base_url=server.url)
    model.script = [Reply("It stands for a fresh start.", choices=("Lovely",), delta=3, fields={"emotion": "shy"})]
    visitor.page.goto("/")
    visitor.link("Say hello to Haru").click()
    visitor.press("I'm an adult. Let's start", "Thank you. What does a freesia stand for?")

    expect(visitor.button("Lovely")).to_be_visible()
    expect(visitor.bubbles.last).to_have_text("It stands for a fresh start.")
    expect(visitor.page.locator(".meter .score")).to_have_text("Affection 3")
    expect(visitor.page.locator(".marks .score:visible")).to_have_text("Affection +3")
    assert visitor.page.locator(".figure img").get_attribute("src").endswith("/haru/shy.svg")
    visitor.sees("First hello")
    visitor.sees("You are talking with an AI, not a person.")

    server.stop()
    server.serve()
    visitor.page.goto("/")
    visitor.link("Haru").click()
    expect(visitor.bubbles).to_have_count(3)
    visitor.say("Do you remember my question?")
    assert ("user", "Thank you. What does a freesia stand for?") in model.calls[-1].messages
