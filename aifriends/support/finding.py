"""The one search box. Every lookup is exact and indexed, and none looks at what was said."""

from dataclasses import dataclass, field
from uuid import UUID

from django.db.models import QuerySet

from aifriends.players.models import Player
from aifriends.privacy.models import Erasure
from aifriends.support.models import Action, AuditEntry
from chatlog.models import Conversation
from soulmates.models import Soulmate

MOST = 50


@dataclass(frozen=True)
class Found:
    players: list[Player] = field(default_factory=list)
    conversations: list[Conversation] = field(default_factory=list)
    more: bool = False
    erasure: Erasure | None = None  # by its receipt, or by its subject while it runs
    erased_by_staff: AuditEntry | None = None


def open_conversations() -> QuerySet[Conversation]:
    """All that staff may see. Prefetched, since with a join MySQL may sort the whole table."""
    return Conversation.objects.filter(is_erased=False).prefetch_related("player", "soulmate")


def find(term: str) -> Found:
    # People type names in any case, and SQLite's index knows only exact matches.
    spellings = {term, term.lower(), term.upper(), term.capitalize(), term.title()}
    named = Soulmate.objects.filter(name__in=spellings).order_by("-name", "-pk")
    conversation_ids = list(named.values_list("conversation_id", flat=True)[: MOST + 1])
    players = list(Player.objects.filter(username__in=spellings))
    if (number := term.removeprefix("#")).isdecimal() and len(number) < 19:
        conversation_ids[:0] = Soulmate.objects.filter(pk=int(number)).values_list("conversation_id", flat=True)
    erasure = erased = None
    if id := as_uuid(term):
        players += Player.objects.filter(pk=id).exclude(username__in=spellings)
        conversation_ids.insert(0, id)
        erasure = (Erasure.objects.filter(pk=id) | Erasure.objects.filter(subject_id=id)).first()
        entries = AuditEntry.objects.filter(action=Action.ERASE)
        erased = (entries.filter(player_id=id, conversation_id=None) | entries.filter(conversation_id=id)).first()
    conversations = open_conversations().in_bulk(conversation_ids[:MOST])
    ordered = [conversations[id] for id in dict.fromkeys(conversation_ids) if id in conversations]
    return Found(players, ordered, len(conversation_ids) > MOST, erasure, erased)


def as_uuid(text: str) -> UUID | None:
    try:
        return UUID(text.strip())
    except ValueError:
        return None
