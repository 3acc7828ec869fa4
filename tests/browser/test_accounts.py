from playwright.sync_api import expect

from aifriends.players.models import Player
from aifriends.privacy.tasks import erase_due
from tests.aifriends.players.visitors import NEW_PASSWORD, PASSWORD, account


def fill(visitor, button, **fields):
    for name, value in fields.items():
        visitor.page.locator(f"[name={name}]").fill(value)
    visitor.press(button)


def test_a_guest_is_warned_signs_up_and_finds_the_chat_again(visitor):
    visitor.meet().say("Remember the lighthouse")
    chat = visitor.page.url
    visitor.box.fill("an unsent thought")
    visitor.page.goto("/account/sign-out")
    visitor.sees("erases your soulmates")
    visitor.check_page()
    assert "an unsent thought" in visitor.stored()

    visitor.link("Create an account and keep them").click()
    fill(visitor, "Create an account", username="민아", password="password", password_again="password")
    visitor.sees("too common")
    visitor.check_page()
    fill(visitor, "Create an account", password=PASSWORD, password_again=PASSWORD)
    visitor.sees("Your account is ready")

    visitor.page.goto("/account/sign-out")
    visitor.press("Sign out")
    visitor.link("Sign in").first.click()
    visitor.page.wait_for_url("**/sign-in")
    assert "an unsent thought" not in visitor.stored()
    visitor.check_page()
    fill(visitor, "Sign in", username="민아", password=PASSWORD)
    visitor.page.wait_for_url("**/soulmates/")
    visitor.page.goto(chat)
    visitor.sees("Remember the lighthouse")


def test_a_guest_signs_in_and_looks_after_the_account(visitor):
    owner = account()
    visitor.meet().page.goto("/account/sign-in?next=/account/")
    fill(visitor, "Sign in", username="Mina", password=PASSWORD)
    fill(visitor, "Make a token", name="w" * 60)
    bearer = {"Authorization": "Bearer " + visitor.page.get_by_label("Your new token").input_value()}
    visitor.check_page()
    assert len(visitor.page.request.get("/api/soulmates", headers=bearer).json()["data"]["soulmates"]) == 1
    visitor.press("Revoke")
    expect(visitor.button("Revoke")).to_have_count(0)
    assert visitor.page.request.get("/api/soulmates", headers=bearer).status == 401

    visitor.link("Change password").click()
    fill(visitor, "Change password", current_password=PASSWORD, password=NEW_PASSWORD, password_again=NEW_PASSWORD)
    visitor.sees("Your password is changed")
    assert Player.objects.get(pk=owner.pk).check_password(NEW_PASSWORD)


def test_the_receipt_of_an_erasure_turns_to_done_by_itself(new_visitor):
    visitor = new_visitor().meet()
    visitor.page.goto("/privacy/erase/")
    visitor.page.get_by_label("I understand").check()
    visitor.press("Erase everything")
    visitor.sees("Your data is being erased")
    erase_due()
    visitor.sees("Your data is erased")
