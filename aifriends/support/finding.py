"""The one search box. Every lookup uses an index, and none looks at what was said."""

import re
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Q, QuerySet

from aifriends.players.models import Player
from aifriends.privacy.models import Erasure
from aifriends.support.models import Action, AuditEntry
from chatlog.models import Conversation
from soulmates.models import Soulmate

MOST = 50
Span = tuple[UUID, UUID]  # the lowest and the highest id that a term can mean


@dataclass(frozen=True)
class Found:
    players: list[Player]
    conversations: list[Conversation]
    more: bool
    receipt_id: UUID | None


def open_conversations() -> QuerySet[Conversation]:
    """All that staff may see. Prefetched, since with a join MySQL may sort the whole table."""
    return Conversation.objects.filter(is_erased=False).prefetch_related("player", "soulmate")


def find(term: str) -> Found:
    wanted, ids = Q(username=Player.normalize_username(term)), []
    if id := _as_uuid(term):
        ids = [id]
    if span := (id, id) if id else _ids_starting(term):
        wanted |= Q(pk__range=span)
    if number := re.fullmatch(r"#?([0-9]{1,18})", term):
        ids += Soulmate.objects.filter(pk=int(number[1])).values_list("conversation_id", flat=True)
    # People type names in any case, and SQLite's index knows only exact matches.
    spellings = {term, term.lower(), term.upper(), term.capitalize(), term.title()}
    named = Soulmate.objects.filter(name__in=spellings).order_by("-name", "-pk")
    ids += named.values_list("conversation_id", flat=True)[: MOST + 1]
    by_id = open_conversations().in_bulk(ids[:MOST])
    conversations = [by_id[pk] for pk in dict.fromkeys(ids) if pk in by_id]
    return Found(list(Player.objects.filter(wanted)), conversations, len(ids) > MOST, _receipt(span) if span else None)


def _receipt(span: Span) -> UUID | None:
    """A finished erasure no longer names its subject, but the audit trail knows those that staff started."""
    if erasure := Erasure.objects.filter(Q(pk__range=span) | Q(subject_id__range=span)).first():
        return erasure.pk
    entries = AuditEntry.objects.filter(action=Action.ERASE).values_list("receipt_id", flat=True)
    of_player = [
        receipt
        for receipt, part in entries.filter(player_id__range=span).values_list("receipt_id", "conversation_id")
        if not part
    ]
    return next(iter(of_player or entries.filter(conversation_id__range=span)), None)


def _ids_starting(term: str) -> Span | None:
    """Lists show a guest by the first 8 characters of their id."""
    return (UUID(term + "0" * 24), UUID(term + "f" * 24)) if re.fullmatch(r"[0-9a-fA-F]{8}", term) else None


def _as_uuid(text: str) -> UUID | None:
    try:
        return UUID(text)
    except ValueError:
        return None
