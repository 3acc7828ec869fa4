"""Django's test client as a player's browser."""

from django.contrib.auth import get_user
from django.test import Client

from aifriends.players import services
from aifriends.players.models import Player
from soulmates import services as soulmates

PASSWORD = "plum orchard 47"
NEW_PASSWORD = "quiet harbour 12"


def browser(player=None, address="192.0.2.1"):
    client = Client(REMOTE_ADDR=address, headers={"Accept-Language": "en"})
    if player:
        client.force_login(player)
    return client


def guest():
    player = services.create_guest(language="en")
    soulmates.create(player, name="Sora", gender="FEMALE")
    return player


def account(username="mina", **fields):
    return Player.objects.create_user(username, password=PASSWORD, language="en", **fields)


def who(client):
    return get_user(client).pk


def sign_in(client, username="mina", password=PASSWORD, path="/account/sign-in", **fields):
    return client.post(path, {"username": username, "password": password} | fields)


def sign_up(client, username="mina", password=PASSWORD, **fields):
    return client.post("/account/sign-up", {"username": username} | twice(password) | fields)


def twice(password):
    return {"password": password, "password_again": password}


def faults(response):
    assert response.status_code == 200
    return set(response.context["form"].errors)


def ask_api(token):
    return Client().get("/api/players/me", headers={"Authorization": f"Bearer {token}"}).status_code
