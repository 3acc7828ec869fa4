import pytest
from playwright.sync_api import expect

from chatmemory import book
from soulmates.models import Soulmate
from tests.fakes.model_server import Reply

HOSTILE = "\"'></title><img id=x src=x>{{7*7}}$&{name}"


@pytest.mark.parametrize(("size", "locale", "theme"), [("phone", "ko-KR", "dark"), ("desktop", "en-US", "light")])
def test_every_page_is_accessible_and_shows_hostile_text_as_text(new_visitor, model, size, locale, theme):
    visitor = new_visitor(size, locale=locale, color_scheme=theme)
    page = visitor.page

    def check(path, shows=None):
        page.goto(path)
        if shows:
            expect(page.locator(shows).first).to_contain_text(HOSTILE)
        expect(page.locator("html")).to_have_attribute("lang", locale[:2])
        assert page.locator("#x").count() == 0
        visitor.check_page()

    for path in ("/", "/start/?with=rua"):
        check(path)
    model.default = Reply(f"*{HOSTILE}* {'w' * 300}", choices=(HOSTILE,))
    visitor.meet("minjun").say(HOSTILE)
    Soulmate.objects.update(name=HOSTILE, description=HOSTILE, greeting=f"</textarea>{HOSTILE}", hobbies=[HOSTILE])
    book.add_fact(Soulmate.objects.get().memory_id, text=HOSTILE)
    own = f"/soulmates/{visitor.soulmate_id}/"
    page.goto("/quick/new/")
    visitor.say(HOSTILE)

    check(page.url, ".bubble")
    check(own, ".choices")
    page.locator("[data-opens=chat-menu]").click()
    visitor.check_page()
    for path, shows in {"profile/": "h1", "memory/": "#facts", "edit/": "h1", "files/": "h1"}.items():
        check(own + path, shows)
    for path in ("/soulmates/", "/quick/"):
        check(path, ".threads")
    visitor.expects("status of 404")
    for path in ("/cast/", "/soulmates/from-card/", "/settings/", "/nowhere"):
        check(path)
