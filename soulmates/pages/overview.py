"""What the list, the cast and the profile show of a player's soulmates."""

from dataclasses import dataclass
from typing import TYPE_CHECKING
from uuid import UUID

from django.conf import settings
from django.db.models import Max
from django.utils.translation import get_language

from chatlog import reading
from chatlog.models import ChatLog, Turn
from soulmates import relationship, services
from soulmates.cast import CAST, Character, Voice
from soulmates.models import Soulmate

if TYPE_CHECKING:
    from aifriends.players.models import Player


@dataclass(frozen=True)
class Member:
    character: Character
    voice: Voice
    soulmate_id: int | None = None  # once the player has met them


@dataclass(frozen=True)
class BadgeProgress:
    badge: relationship.Badge
    earned: bool
    reached: int


def chats(player: "Player") -> list[tuple[Soulmate, str]]:
    """Each with its last message, the latest first."""
    soulmates = services.owned(player).select_related("conversation").defer("description", "greeting")
    latest_first = list(soulmates.order_by("-conversation__last_active_at"))
    said = _last_messages([soulmate.conversation_id for soulmate in latest_first])
    return [(soulmate, said.get(soulmate.conversation_id, "")) for soulmate in latest_first]


def _last_messages(conversation_ids: list[UUID]) -> dict[UUID, str]:
    """By the highest id, which an index gives at once. In a subquery, MySQL would sort each whole log."""
    logs = ChatLog.objects.filter(conversation_id__in=conversation_ids)
    newest = list(logs.values("conversation_id").annotate(last=Max("pk")).values_list("last", flat=True))
    said = {}
    for row in ChatLog.objects.filter(pk__in=newest).select_related("turn"):
        hidden = row.turn.undone or row.turn.outcome not in Turn.SHOWN
        if shown := reading.shown_logs(row.conversation_id).last() if hidden else row:
            said[row.conversation_id] = shown.message
    return said


def cast(met: dict[str, int] | None = None) -> dict[str, Member]:
    language = get_language() or settings.LANGUAGE_CODE
    return {slug: Member(each, each.voice(language), (met or {}).get(slug)) for slug, each in CAST.items()}


def met(player: "Player") -> dict[str, int]:
    """Soulmates' ids by the cast's slugs. One that only borrows a portrait has another name."""
    rows = services.owned(player).values_list("character_image_id", "name", "pk")
    return {slug: pk for slug, name, pk in rows if slug in CAST and name in (CAST[slug].ko.name, CAST[slug].en.name)}


def meet(player: "Player", slug: str) -> int:
    """The soulmate's id. Pressing the button twice makes no twin."""
    return met(player).get(slug) or services.create_from_cast(player, slug).pk


def badges(soulmate: Soulmate) -> list[BadgeProgress]:
    progress = (
        BadgeProgress(badge, code in soulmate.badges, min(badge.goal, getattr(soulmate, badge.measure)))
        for code, badge in relationship.BADGES.items()
    )
    return sorted(progress, key=lambda each: not each.earned)
