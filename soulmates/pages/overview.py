"""What the list, the cast and the profile show of a player's soulmates."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from django.db.models import OuterRef, QuerySet, Subquery
from django.db.models.functions import Left

from chatlog.models import ChatLog, Turn
from soulmates import relationship, services
from soulmates.cast import CAST, Character, Voice
from soulmates.models import Soulmate

if TYPE_CHECKING:
    from aifriends.players.models import Player

PREVIEW_CHARS = 200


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


def chats(player: "Player") -> QuerySet[Soulmate]:
    """Each with the start of its last message, the latest first."""
    shown = ChatLog.objects.filter(
        conversation=OuterRef("conversation"), turn__outcome__in=Turn.SHOWN, turn__undone=False
    )
    preview = Subquery(shown.order_by("-pk").values(start=Left("message", PREVIEW_CHARS))[:1])
    soulmates = services.owned(player).select_related("conversation").defer("description", "greeting")
    return soulmates.annotate(preview=preview).order_by("-conversation__last_active_at")


def cast(language: str, met: dict[str, int] | None = None) -> dict[str, Member]:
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
