"""Plays the pages in a browser."""

import re

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

SIZES = {
    "phone": {"viewport": {"width": 375, "height": 740}, "is_mobile": True, "has_touch": True},
    "desktop": {"viewport": {"width": 1280, "height": 800}},
}


class Visitor:
    def __init__(self, context):
        self.context, self.problems, self._expected = context, [], []
        context.set_default_timeout(15_000)
        context.on("console", lambda message: message.type == "error" and self._note(message.text))
        context.on("weberror", lambda event: self._note(str(event.error)))
        self.page = context.new_page()

    def _note(self, problem):
        if not any(expected in problem for expected in self._expected):
            self.problems.append(problem)

    def expects(self, *parts):
        """Console errors that the test causes on purpose, such as "status of 404"."""
        self._expected += parts

    def another_tab(self):
        """The same player, in a second tab."""
        twin = object.__new__(Visitor)
        vars(twin).update(vars(self), page=self.context.new_page())
        return twin

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def link(self, name):
        return self.page.get_by_role("link", name=name, exact=True)

    def press(self, *names):
        for name in names:
            self.button(name).click()

    def confirm(self, name):
        self.page.get_by_role("dialog").get_by_role("button", name=name, exact=True).click()

    def sees(self, text):
        expect(self.page.get_by_text(text).filter(visible=True).first).to_be_visible()

    def meet(self, slug="haru"):
        """Becomes a guest if need be, and opens the chat with one of the cast."""
        self.page.goto(f"/start/?with={slug}")
        self.page.locator("[name=adult]").click()
        expect(self.bubbles.first).to_be_visible()
        return self

    @property
    def soulmate_id(self):
        return int(re.search(r"/soulmates/(\d+)/", self.page.url)[1])

    @property
    def box(self):
        return self.page.locator(".composer textarea")

    @property
    def bubbles(self):
        return self.page.locator(".bubble:visible")

    def send(self, text):
        self.box.fill(text)
        self.page.locator(".composer button").click()

    def say(self, text):
        """Sends a message, and waits for the whole reply."""
        expect(self.page.locator(".talk.busy")).to_have_count(0)
        self.box.fill(text)
        expect(self.page.locator(".composer button")).to_be_enabled()
        before = self.bubbles.count()
        self.page.locator(".composer button").click()
        expect(self.page.locator(".message:not(.pending)")).to_have_count(before + 2)

    def stored(self):
        """Everything that the browser keeps for the site, cookies aside."""
        return self.page.evaluate("JSON.stringify([{...localStorage}, {...sessionStorage}, history.state])")

    def check_page(self):
        """Nothing sticks out sideways, and axe finds nothing serious."""
        assert self.page.evaluate("document.documentElement.scrollWidth") <= self.page.viewport_size["width"]
        found = Axe().run(self.page).response["violations"]
        serious = [rule for rule in found if rule["impact"] in ("serious", "critical")]
        assert [(rule["id"], node["html"], node["failureSummary"]) for rule in serious for node in rule["nodes"]] == []
