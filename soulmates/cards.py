"""Turns a character card into a soulmate, and a soulmate into a card."""

from typing import TYPE_CHECKING

from soulmates import persona, services
from soulmates.api.serializers import TraitsSerializer
from soulmates.cast import CAST, portrait_png
from soulmates.formats.cards import Card, read_card
from soulmates.models import MAX_NAME_CHARS, Soulmate

if TYPE_CHECKING:
    from aifriends.players.models import Player

EXTENSION = "aifriends"  # carries the traits that the card format has no place for


def import_card(player: "Player", content: bytes) -> Soulmate:
    card, portrait = read_card(content)
    traits = TraitsSerializer(data=card.extensions.get(EXTENSION))
    return services.create(
        player,
        card=card.model_dump_json(),
        portrait=portrait,
        name=_short_name(card),
        description=card.description,
        greeting=card.first_mes,
        **(traits.validated_data if traits.is_valid() else {"gender": Soulmate.Gender.OTHER}),
    )


def as_card(soulmate: Soulmate) -> Card:
    """An imported card keeps all that it came with, under the player's edits."""
    traits = [*soulmate.personality_keywords, *soulmate.speech_styles, *soulmate.hobbies]
    card = persona.card_of(soulmate) or Card(name=soulmate.name, personality=", ".join(traits))
    if soulmate.name != _short_name(card):
        card.name = soulmate.name
    card.description, card.first_mes = soulmate.description, soulmate.greeting
    if traits or soulmate.gender != Soulmate.Gender.OTHER:
        card.extensions[EXTENSION] = dict(TraitsSerializer(soulmate).data)
    return card


def portrait_of(soulmate: Soulmate) -> bytes | None:
    if soulmate.portrait_version:
        return bytes(soulmate.portrait.webp)
    return portrait_png(str(soulmate.character_image_id)) if soulmate.character_image_id in CAST else None


def _short_name(card: Card) -> str:
    return " ".join(card.name.split())[:MAX_NAME_CHARS]
