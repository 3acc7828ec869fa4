"""A soulmate's life: finding, creating, editing, starting over and deleting."""

import zlib
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _

from chatlog import leases
from chatlog.models import Conversation, Turn
from chatmemory import rows
from soulmates import histories, persona
from soulmates.cast import CAST
from soulmates.errors import SoulmateNotFound, TooManySoulmates, lease_errors
from soulmates.formats.history import Line
from soulmates.models import ImportedCard, Portrait, Soulmate

if TYPE_CHECKING:
    from aifriends.players.models import Player

MAX_SOULMATES = 200


def owned(player: "Player") -> QuerySet[Soulmate]:
    return Soulmate.objects.filter(player=player, conversation__is_erased=False)


def find(player: "Player", soulmate_id: int) -> Soulmate:
    """Another player's soulmate is as missing as one that doesn't exist."""
    soulmate = rows.first(Soulmate, pk=soulmate_id, player_id=player.pk)
    conversation = soulmate and rows.first(Conversation, pk=soulmate.conversation_id, is_erased=False)
    if not soulmate or not conversation:
        raise SoulmateNotFound
    soulmate.player, soulmate.conversation = player, conversation
    return soulmate


@transaction.atomic
def create(player: "Player", *, card: str = "", portrait: bytes | None = None, **fields: Any) -> Soulmate:
    if owned(player).count() >= MAX_SOULMATES:
        raise TooManySoulmates(_("You can have up to %(limit)d soulmates.") % {"limit": MAX_SOULMATES})
    conversation = Conversation.objects.create(player=player)
    soulmate = Soulmate.objects.create(player=player, conversation=conversation, has_card=bool(card), **fields)
    if card:
        ImportedCard.objects.create(soulmate=soulmate, data=card)
    if portrait:
        set_portrait(soulmate, portrait)
    _greet(soulmate)
    return soulmate


def create_from_cast(player: "Player", slug: str) -> Soulmate:
    character = CAST[slug]
    voice = character.voice(player.spoken_language)
    return create(
        player,
        name=voice.name,
        gender=character.gender,
        personality_keywords=list(voice.personality_keywords),
        hobbies=list(voice.hobbies),
        speech_styles=list(voice.speech_styles),
        description=voice.description,
        greeting=voice.greeting,
        character_image_id=slug,
    )


def _greet(soulmate: Soulmate) -> None:
    if not (text := persona.greeting(soulmate)):
        return
    histories.store(soulmate, [Line(is_user=False, text=text, said_at=None)], Turn.Kind.GREETING)
    voices = (character.voice(soulmate.player.spoken_language) for character in CAST.values())
    if voice := next((voice for voice in voices if voice.greeting == soulmate.greeting), None):
        soulmate.conversation.turns.update(choices=list(voice.choices), emotion="happy")


def edit(soulmate: Soulmate, **fields: Any) -> Soulmate:
    """Writes only what was given, so that it can't overwrite the affection of a turn that commits meanwhile."""
    Soulmate.objects.filter(pk=soulmate.pk).update(**fields)
    return find(soulmate.player, soulmate.pk)


@transaction.atomic
@lease_errors()
def set_portrait(soulmate: Soulmate, webp: bytes | None) -> None:
    leases.lock(soulmate.conversation_id)
    Portrait.objects.filter(soulmate=soulmate).delete()
    if webp:
        Portrait.objects.create(soulmate=soulmate, webp=webp)
    soulmate.portrait_version = zlib.crc32(webp) // 2 + 1 if webp else 0
    soulmate.save(update_fields=["portrait_version"])


@transaction.atomic
@lease_errors()
def start_over(soulmate: Soulmate) -> Soulmate:
    """The character stays. The conversation, its memory, affection and badges are erased."""
    leases.lock(soulmate.conversation_id)
    old = soulmate.conversation
    soulmate = edit(
        soulmate,
        conversation=Conversation.objects.create(player=soulmate.player),
        created_at=timezone.now(),
        affection_score=0,
        turn_count=0,
        badges=[],
        last_talked_at=None,
        last_opener_at=None,
    )
    _greet(soulmate)
    erase(old)
    return soulmate


def erase(conversation: Conversation) -> None:
    """Closes it at once. A job then erases it, with its soulmate if it has one."""
    import_string(settings.ERASE_CONVERSATION)(conversation)
