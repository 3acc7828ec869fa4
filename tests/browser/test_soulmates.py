"""Making, changing, carrying and deleting soulmates; and the player's settings."""

import io
import json
from pathlib import Path

from django.core.cache import cache
from PIL import Image
from playwright.sync_api import expect

from aifriends.players.models import Player
from soulmates import histories, services
from soulmates.models import Soulmate
from tests.players import history, until


def file(name, content):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def picture():
    Image.new("RGB", (60, 80), "teal").save(png := io.BytesIO(), "PNG")
    return file("me.png", png.getvalue())


def test_a_soulmate_is_built_from_chips_and_own_words_and_edited_later(visitor):
    page = visitor.page
    page.goto("/")
    visitor.link("Create your own").click()
    page.get_by_label("What should they call you?").fill("Jin")
    visitor.press("I'm an adult. Let's start")
    page.get_by_label("Name").fill("Sora")
    page.get_by_label("playful").check()
    page.get_by_label("Hobbies: add your own").fill("kites, mostly red")
    page.keyboard.press("Enter")
    page.get_by_label("Way of speaking: add your own").fill("in riddles")
    page.get_by_label("First words").fill("Catch!")

    visitor.expects("status of 400")
    page.get_by_label("Upload a picture").set_input_files(file("me.png", b"not a picture"))
    visitor.press("Create and start talking")
    expect(page.get_by_role("alert")).to_be_visible()
    page.get_by_label("Upload a picture").set_input_files(picture())
    visitor.press("Create and start talking")
    expect(visitor.bubbles).to_have_text(["Catch!"])
    expect(page.locator(".figure img")).to_have_js_property("naturalWidth", 60)
    sora = Soulmate.objects.get()
    assert (sora.personality_keywords, sora.hobbies) == (["playful"], ["kites, mostly red"])
    assert (sora.speech_styles, sora.player.nickname, sora.player.time_zone) == (["in riddles"], "Jin", "Asia/Seoul")

    visitor.press("Menu")
    visitor.link("Edit character").click()
    page.get_by_label("playful").uncheck()
    page.get_by_label("Rua").check()
    visitor.press("Save")
    expect(page.locator(".figure .drawing")).to_be_visible()
    sora.refresh_from_db()
    assert (sora.personality_keywords, sora.hobbies, sora.character_image_id) == ([], ["kites, mostly red"], "rua")


def test_cards_and_histories_go_in_and_out(visitor, tmp_path):
    page = visitor.meet().page
    visitor.expects("status of 400")
    page.goto("/cast/")
    page.get_by_role("link", name="Import a character card").click()
    chooser = page.locator("[type=file]")
    with (huge := tmp_path / "huge.png").open("wb") as sparse:
        sparse.truncate(21 * 2**20)
    chooser.set_input_files(huge)
    visitor.sees("The limit is 20 MB.")
    chooser.set_input_files(file("card.json", b"[1, 2"))
    expect(page.get_by_role("alert")).to_contain_text("JSON")
    chooser.set_input_files(file("card.json", json.dumps({"name": "Ari", "first_mes": "I am {{char}}."}).encode()))
    expect(visitor.bubbles).to_have_text(["I am Ari."])

    visitor.press("Menu")
    visitor.link("Import and export").click()
    chat, uploads = file("chat.jsonl", history("Old question", "> Old answer")), []
    page.route("**/chat/import", lambda route: uploads.append(route), times=1)  # holds the upload back
    cache.set(histories.progress_key(Soulmate.objects.get(name="Ari").conversation_id), {"done": 500, "total": 2000})
    chooser.set_input_files(chat)
    visitor.sees("Storing messages: 500 of 2,000")
    uploads[0].continue_()
    visitor.sees("Messages imported: 2")
    chooser.set_input_files(chat)
    visitor.sees("already holds every message")
    for link, expected in (("JSON V2", '"chara_card_v2"'), ("JSONL", "Old answer")):
        with page.expect_download() as download:
            visitor.link(link).click()
        assert expected in Path(download.value.path()).read_text("utf-8")


def test_a_file_chosen_before_the_script_arrived_is_taken(new_visitor):
    visitor, held = new_visitor().meet(), []
    page = visitor.page
    page.route("**/js/upload.js", lambda route: held.append(route), times=1)
    with page.expect_request("**/js/upload.js"):
        page.goto("/soulmates/from-card/", wait_until="commit")
    card = file("card.json", json.dumps({"name": "Ari", "first_mes": "I am {{char}}."}).encode())
    page.locator("[type=file]").set_input_files(card)
    until(lambda: page.title() and held)  # Playwright hears of the request only while it is called
    held[0].continue_()
    expect(visitor.bubbles).to_have_text(["I am Ari."])


def test_starting_over_and_deleting_ask_first_and_take_the_draft_along(visitor):
    visitor.meet().say("Hello")
    visitor.box.fill("half a thought")
    visitor.press("Menu", "Start over")
    expect(visitor.page.get_by_role("dialog")).to_contain_text("What stays")
    visitor.confirm("Cancel")
    expect(visitor.bubbles).to_have_count(3)
    visitor.press("Menu", "Start over")
    visitor.confirm("Start over")
    expect(visitor.bubbles).to_have_count(1)
    assert "half a thought" not in visitor.stored()

    visitor.box.fill("half a thought")
    visitor.press("Menu", "Delete soulmate")
    visitor.confirm("Delete")
    visitor.sees("No chats yet")
    assert "half a thought" not in visitor.stored()

    visitor.meet().box.fill("half a thought")
    services.erase(services.owned(Player.objects.get()).get().conversation)  # from another device
    visitor.page.goto("/soulmates/")
    assert "half a thought" not in visitor.stored()


def test_settings_take_effect(visitor):
    page = visitor.meet().page
    page.goto("/settings/")
    visitor.sees(str(Player.objects.get().pk))
    page.get_by_label("Dark").check()
    page.get_by_label("Nickname").fill("Jin")
    page.get_by_label("Time zone").select_option("Pacific/Honolulu")
    page.get_by_role("switch").uncheck()
    page.get_by_role("radio", name="한국어").check()
    visitor.press("Save")
    expect(page.get_by_role("heading", level=1)).to_have_text("설정")
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
    player = Player.objects.get()
    assert (player.nickname, player.time_zone, player.wants_openers) == ("Jin", "Pacific/Honolulu", False)

    visitor.press("English")
    expect(page.get_by_role("heading", level=1)).to_have_text("Settings")
    said_at = player.conversations.get().logs.get().created_at.astimezone(player.zone)
    expect(visitor.meet().page.locator("time")).to_contain_text(f"{said_at:%I:%M}".lstrip("0"))
