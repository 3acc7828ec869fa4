import base64
import json
import re

from aifriends.players.models import Player, Session, Token
from aifriends.privacy import export, registry
from chatlog.models import ChatLog, Conversation, Turn
from soulmates.models import Portrait
from tests.aifriends.privacy.data import live_a_life
from tests.players import data, error, history, small_talk

PLACES = {"nickname", "said", "reply", "undone", "failed", "quick", "off", "fact", "replaced", "summary", "card"}


def test_the_export_holds_everything_of_the_player_and_nothing_of_others(new_player, model):
    player, other = new_player(), new_player()
    live_a_life(player, model, "zebra")
    live_a_life(other, model, "bystander")
    response = player.http.get("/api/players/me/export")
    document = response.json()
    assert response.headers["Content-Disposition"].startswith("attachment")
    assert set(re.findall(r"zebra-([a-z]+)", response.text)) == PLACES
    assert [name for name, held in document.items() if not held] == []
    assert "zebra-said 안녕" in [row["message"] for row in document["messages"]]
    portrait = Portrait.objects.get(soulmate=player.soulmate_id)
    assert base64.b64decode(document["portraits"][0]["webp"]) == bytes(portrait.webp)
    assert "bystander" not in response.text
    assert other.id not in response.text


def test_the_export_holds_no_credential_and_names_no_member_of_staff(player, model):
    account = live_a_life(player, model, "zebra")
    secrets = [
        player.token,
        account.password,
        Token.objects.get().digest,
        *Session.objects.values_list("pk", flat=True),
    ]
    text = player.http.get("/api/players/me/export").text
    assert [each for each in [*secrets, str(Player.objects.get(is_staff=True).pk)] if each in text] == []


def test_the_export_needs_credentials(player):
    error(player.http.get("/api/players/me/export", headers={"Authorization": ""}), 401)


def test_long_and_short_conversations_come_whole_in_order_and_in_pieces(player, monkeypatch):
    for table in registry.OF_CONVERSATIONS:
        monkeypatch.setattr(table, "page_size", 7, raising=False)
    for turns in (1, 21, 0, 2, 7):
        player.create()
        if turns:
            data(player.upload(history(*small_talk(turns))), 201)
    pieces = list(export.document(Player.objects.get()))
    document = json.loads(b"".join(pieces))
    assert max(piece.count(b'"speaker"') for piece in pieces) == 7
    assert [len(document[name]) for name in ("messages", "memory", "turns")] == [62, 62, Turn.objects.count()]
    for conversation in Conversation.objects.all():
        exported = [row["message"] for row in document["messages"] if row["conversationId"] == str(conversation.pk)]
        assert exported == [row.message for row in ChatLog.objects.filter(conversation=conversation).order_by("pk")]
