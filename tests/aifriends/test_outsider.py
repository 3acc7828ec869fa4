"""Every URL, with every method, tried by a stranger and by another player. A new URL needs a line in ROUTES."""

import json
import re
import uuid
from dataclasses import dataclass, field
from enum import Enum

import pytest
from django.db import connection, transaction
from django.test import Client
from django.urls import URLResolver, get_resolver
from django.utils.http import urlencode, urlsafe_base64_encode

from aifriends.players import accounts, services
from aifriends.players.models import Player
from aifriends.privacy.export import export_response
from chatlog.models import Conversation
from soulmates import services as soulmates
from soulmates.cast import CAST
from tests.fakes.model_server import Reply
from tests.players import PERSONA, data


class Access(Enum):
    OPEN = "anyone"
    PLAYER = "any player, about themselves"
    OWNER = "only the player whose object the path or the body names"
    STAFF = "no player"


def under(prefix, access, routes):
    return {prefix + route.replace("(itself)", ""): access for route in routes.split()}


ROUTES = {
    **under("", Access.OPEN, "(itself) healthz start/ language/ privacy/ privacy/receipts/<receipt_id>/"),
    **under("cast/", Access.OPEN, "tones.css <slug>/<emotion>.svg"),
    **under("account/", Access.OPEN, "sign-in sign-up sign-out reset reset/<uidb64>/<token>"),
    **under("api/", Access.OPEN, "schema docs players/guest erasures/<receipt_id>"),
    **under("admin/", Access.OPEN, "login/ language/"),
    **under("", Access.PLAYER, "settings/ privacy/erase/ cast/ cast/<slug>/meet/"),
    **under("soulmates/", Access.PLAYER, "(itself) new/ from-card/"),
    **under("quick/", Access.PLAYER, "(itself) new/ off-the-record/"),
    **under("account/", Access.PLAYER, "(itself) password email"),
    **under("api/", Access.PLAYER, "players/me players/me/export soulmates soulmates/import chat/soulmate/sessions"),
    **under("", Access.OWNER, "quick/<conversation_id>/ account/tokens/<token_id>/revoke api/reports"),
    **under("soulmates/<soulmate_id>/", Access.OWNER, "(itself) profile/ memory/ edit/ files/"),
    **under("api/chat", Access.OWNER, "(itself) /stream /regenerate /regenerate/stream /soulmate /soulmate/stream"),
    **under("api/chat/soulmate/sessions/<conversation_id>", Access.OWNER, "(itself) /logs"),
    **under(
        "api/soulmates/<soulmate_id>",
        Access.OWNER,
        """(itself) /card /portrait /start-over /chat/logs /chat/last /chat/opener /chat/import /chat/export
        /turns/<turn_id>/stream /turns/<turn_id>/memory
        /memory /memory/facts /memory/facts/<fact_id> /memory/summary /memory/restore""",
    ),
    **under("", Access.STAFF, "metrics"),
    **under("admin/", Access.STAFF, "(itself) logout/ search/ receipts/<id>/ soulmates/soulmate/ <url>"),
    **under("admin/staff/", Access.STAFF, "(itself) add/ <id>/"),
    **under("admin/support/", Access.STAFF, "report/ erasurerequest/ auditentry/"),
    **under("admin/players/player/", Access.STAFF, "(itself) <id>/ <id>/<slug>/"),
    **under("admin/chatlog/conversation/", Access.STAFF, "(itself) <id>/ <id>/reason/ <id>/filter/ <id>/report/"),
    **under("admin/chatlog/conversation/", Access.STAFF, "<id>/<slug>/"),
}
METHODS = ("GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE")
SECRET = "tangerine"  # in every text of the owner's
CONSTANTS = {
    "slug": next(iter(CAST)),
    "emotion": "happy",
    "url": "anything/",
    "token": "guess",
    "receipt_id": uuid.UUID(int=1),
}
MISSING = dict.fromkeys(["soulmate_id", "turn_id", "fact_id", "token_id"], 987654321) | dict.fromkeys(
    ["conversation_id", "player_id", "log_id"], uuid.UUID(int=2)
)
# One body for all, so that an id is tried wherever a view might read it.
BODY = PERSONA | {"userMessage": "hi", "message": "hi", "text": "hi", "reason": "wrong", "understood": "on"}


def site_routes(resolver=None, prefix=""):
    for entry in (resolver or get_resolver()).url_patterns:
        route = prefix + re.sub(r"<\w+:(\w+)>|\(\?P<(\w+)>.*\)\$", r"<\1\2>", str(entry.pattern))
        yield from site_routes(entry, route) if isinstance(entry, URLResolver) else [route]


@dataclass
class Visitor:
    headers: dict = field(default_factory=dict)
    ids: dict = field(default_factory=dict)
    off_record: str = ""
    player: Player | None = None


@pytest.fixture
def settle(new_player, model):
    """Makes a player who has one of everything."""

    def create(word):
        api, model.default = new_player(nickname=word, persona={"name": word}), Reply(f"about {word}")
        player = accounts.sign_up(
            Player.objects.get(pk=api.id), username=word, password=word, email=f"{word}@x.example"
        )
        soulmates.set_portrait(player.soulmates.get(), word.encode())
        services.issue_token(player, word)
        ids = {
            "player_id": player.pk,
            "log_id": Conversation.objects.get(player=player).pk,
            "soulmate_id": api.soulmate_id,
            "turn_id": api.say(word)["id"],
            "fact_id": data(api.http.post(api.path + "/memory/facts", json={"text": word}), 201)["id"],
            "conversation_id": data(api.quick(word))["conversationId"],
            "token_id": player.tokens.get(name=word).pk,
        }
        off_record = data(api.quick(word, offTheRecord=True))["conversationId"]
        (browser := Client()).force_login(player)
        cookie = f"sessionid={browser.session.session_key}"
        return Visitor({"Authorization": f"Bearer {api.token}", "Cookie": cookie}, ids, off_record, player)

    return create


def held_about(owner):
    export = json.loads(b"".join(export_response(owner.player)))
    return export | {"exportedAt": None}, Player.objects.filter(pk=owner.player.pk).values().first()


def ask(visitor, method, route, ids, after_writes=lambda: None):
    """Returns what a visitor can tell from the answer, and takes back whatever the request wrote."""
    names = CONSTANTS | ids | {"id": ids["log_id" if "conversation" in route else "player_id"]}
    names["uidb64"] = urlsafe_base64_encode(str(ids["player_id"]).encode())
    path = "/" + re.sub(r"<(\w+)>", lambda match: str(names[match[1]]), route)
    body = BODY | {"soulmateId": ids["soulmate_id"], "turnId": ids["turn_id"], "conversationId": ids["conversation_id"]}
    if route.startswith("api/"):
        sent = {"data": json.dumps(body, default=str), "content_type": "application/json", "query_params": body}
    else:
        sent = {"data": urlencode(body, doseq=True), "content_type": "application/x-www-form-urlencoded"}
    statements = []

    def note(execute, sql, *arguments):
        statements.append(sql.split()[0])
        return execute(sql, *arguments)

    with transaction.atomic():
        with connection.execute_wrapper(note):
            response = Client(headers=visitor.headers).generic(method, path, **sent)
            text = response.getvalue().decode(errors="replace") + response.get("Location", "")
        if {"INSERT", "UPDATE", "DELETE"} & set(statements):
            after_writes()
        transaction.set_rollback(True)
    assert response.status_code != 500, (method, route)
    return response.status_code, re.sub(r"\b[A-Za-z0-9]{64}\b", "CSRF", text).replace(path, "PATH")


def attempts(route, owner, visitor):
    """Pairs of the owner's ids and ids that name nothing."""
    yield owner.ids, MISSING
    if re.search("chat/soulmate|quick/<", route):
        yield owner.ids | {"conversation_id": owner.off_record}, MISSING
    if visitor.player and re.search("turn_id|fact_id|reports|regenerate|last", route):
        own = {"soulmate_id": visitor.ids["soulmate_id"]}  # as a way to the owner's turn or fact
        yield owner.ids | own, MISSING | own


def is_refusal(status, text):
    return status in (401, 403, 404, 405) or (status == 302 and re.search(r"\?next=|^/admin/$", text))


def test_every_url_has_an_entry():
    assert set(site_routes()) == set(ROUTES)


@pytest.mark.parametrize("access", Access)
@pytest.mark.parametrize("outsider", ["stranger", "player"])
def test_an_outsider_neither_sees_nor_changes_anything(settle, settings, access, outsider):
    settings.METRICS_TOKEN, settings.EMAIL_URL = "metrics", "smtp://127.0.0.1"
    owner = settle(SECRET)
    visitor = settle("other") if outsider == "player" else Visitor()
    before = held_about(owner)
    assert SECRET in str(before)

    def nothing_changed():
        assert held_about(owner) == before, (method, route)

    for route in (route for route in ROUTES if ROUTES[route] is access):
        for method in METHODS:
            for theirs, missing in attempts(route, owner, visitor):
                status, text = ask(visitor, method, route, theirs, nothing_changed)
                assert SECRET not in text, (method, route)
                if access is Access.STAFF or (access is not Access.OPEN and not visitor.player):
                    assert is_refusal(status, text), (method, route, status)
                if status != 405 and (access is Access.OWNER or "<id>" in route or "<uidb64>" in route):
                    assert (status, text) == ask(visitor, method, route, missing), (method, route)
                    assert status >= 300 or access is Access.OPEN, (method, route)
        nothing_changed()  # in the cache either


def test_the_owner_can_tell_the_same_requests_apart(settle):
    """Or the test above would pass on a mistyped id, or on a body that no view accepts."""
    owner = settle(SECRET)
    for route in (route for route in ROUTES if ROUTES[route] is Access.OWNER):
        answers = {method: [ask(owner, method, route, ids)[0] for ids in (owner.ids, MISSING)] for method in METHODS}
        served = {method: statuses for method, statuses in answers.items() if statuses != [405, 405]}
        assert served, route
        assert all(theirs != missing == 404 for theirs, missing in served.values()), (route, served)
