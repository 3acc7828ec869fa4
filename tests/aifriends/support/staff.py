"""Staff accounts, and conversations written straight into the database."""

from django.contrib.auth.models import Group
from django.test import Client
from django.urls import reverse

from aifriends.players.models import Player
from aifriends.players.services import create_guest
from aifriends.support.models import AuditEntry
from chatlog.models import ChatLog, Turn
from soulmates import memories, services

PASSWORD = "a long desk password"


def hire(role, username=None):
    """`role` is a group's name, "superuser", or "nobody" for staff without a group."""
    fields = {"is_staff": True, "is_superuser": role == "superuser", "language": "en"}
    member = Player.objects.create_user(username or role.lower(), password=PASSWORD, **fields)
    member.groups.set(Group.objects.filter(name=role))
    return member


class Agent(Client):
    def __init__(self, member):
        super().__init__()
        self.member = member
        self.force_login(member)

    def open(self, soulmate, reason="ticket"):
        return self.post(address(soulmate) + "reason/", {"reason": reason}, follow=True)

    def filter(self, soulmate, **fields):
        return self.post(address(soulmate) + "filter/", fields, follow=True)

    def search(self, term):
        return self.post(reverse("admin:search"), {"q": term}, follow=True)

    def act(self, subject, slug, reason="ticket"):
        return self.post(f"{address(subject)}{slug}/", {"reason": reason, "understood": "on"})


def address(subject):
    if isinstance(subject, Player):
        return reverse("admin:player", args=[subject.pk])
    return reverse("admin:conversation", args=[subject.conversation_id])


def new_soulmate(player=None, name="Sora", **fields):
    return services.create(player or create_guest(language="en"), name=name, gender="FEMALE", **fields)


def talk(soulmate, text, reply="I see.", said_at=None, **fields):
    fields = {"outcome": "ok", "model_calls": 1} | fields
    turn = Turn.objects.create(conversation_id=soulmate.conversation_id, **fields)
    common = {"conversation_id": soulmate.conversation_id, "turn": turn, "created_at": said_at or turn.created_at}
    said = {"USER": text} if turn.outcome in ("failed", "pending") else {"USER": text, "AI": reply}
    rows = [ChatLog.objects.create(speaker=speaker, message=message, **common) for speaker, message in said.items()]
    if turn.outcome == "ok" and not turn.undone:
        memories.remember(soulmate.memory_id, rows)
    return turn


def trail():
    return list(AuditEntry.objects.order_by("pk").values_list("action", "reason"))


def shown(response):
    """The player's side of each turn on a transcript page."""
    return [item.turn.messages[0].message for item in response.context["turns"]]
