"""What the model is told about the character and the moment."""

from datetime import datetime
from typing import TYPE_CHECKING

from django.utils import timezone
from django.utils.dates import WEEKDAYS_ABBR
from django.utils.timesince import timesince
from django.utils.translation import gettext as _

from chatlog import reading
from chatmemory.notes import note
from soulmates import prompts, relationship
from soulmates.formats import lorebook, macros
from soulmates.formats.cards import Card
from soulmates.models import Soulmate

if TYPE_CHECKING:
    from aifriends.players.models import Player

MAX_SCAN_DEPTH = 50


def address(player: "Player") -> str:
    """The model sees a nickname or an alias, never an account's name."""
    return player.nickname or {"ko": "친구", "en": "friend"}[player.spoken_language]


def card_of(soulmate: Soulmate) -> Card | None:
    return Card.model_validate_json(soulmate.card.data) if soulmate.has_card else None


def quick_chat_partner(player: "Player") -> Soulmate:
    """Never saved."""
    return Soulmate(
        player=player,
        name=_("Soulmate"),
        gender=Soulmate.Gender.OTHER,
        personality_keywords=[_("warm"), _("a good listener")],
        speech_styles=[_("casual, like a close friend")],
    )


def greeting(soulmate: Soulmate) -> str:
    return _expand(soulmate, card_of(soulmate), soulmate.greeting).strip()


def system_message(soulmate: Soulmate, card: Card | None) -> str:
    """The same from turn to turn, so that prefix caches hit. The rules come last, and no card replaces them."""
    language = soulmate.player.spoken_language
    slots = {
        "name": soulmate.name,
        "gender": soulmate.get_gender_display(),
        "personality": ", ".join(soulmate.personality_keywords) or "-",
        "hobbies": ", ".join(soulmate.hobbies) or "-",
        "speech_style": ", ".join(soulmate.speech_styles) or "-",
        "user": address(soulmate.player),
    }
    instructions = prompts.render("system", language, **slots)
    about = {"who you are": soulmate.description}
    if card:
        instructions = _expand(soulmate, card, card.system_prompt, instructions) or instructions
        about |= {"your personality": card.personality, "the scene": card.scenario, "how you talk": card.mes_example}
    blocks = [note(kind, _expand(soulmate, card, text)) for kind, text in about.items() if text]
    examples = "" if card and card.mes_example else prompts.render("fewshot", language, **slots)
    return "\n\n".join(filter(None, [instructions, *blocks, examples, prompts.render("rules", language, **slots)]))


def situation(player: "Player", score: int, last_talked_at: datetime | None) -> str:
    language, now = player.spoken_language, timezone.localtime(timezone=player.zone)
    stages = prompts.render("stages", language).splitlines()
    text = prompts.render(
        "situation",
        language,
        now=f"{now:%Y-%m-%d} ({WEEKDAYS_ABBR[now.weekday()]}) {now:%H:%M}",
        away=timesince(last_talked_at, now, depth=1) if last_talked_at else "-",
        stage=stages[min(relationship.stage(score), len(stages) - 1)],
    )
    return note("situation", text)


def card_notes(soulmate: Soulmate, card: Card, text: str, replaced_turn: int | None) -> list[str]:
    recent = []
    if (book := card.character_book) and book.entries:
        rows = reading.memorable_logs(soulmate.conversation_id).exclude(turn=replaced_turn)
        recent = list(rows.reverse().values_list("message", flat=True)[:MAX_SCAN_DEPTH])[::-1]
    parts = {"lore": "\n".join(lorebook.fired(book, [*recent, text])), "your reminder": card.post_history_instructions}
    return [note(kind, _expand(soulmate, card, part)) for kind, part in parts.items() if part]


def _expand(soulmate: Soulmate, card: Card | None, text: str, original: str = "") -> str:
    """Macros belong to cards. What a player typed stays as typed."""
    if card is None:
        return text
    name = card.nickname or soulmate.name
    return macros.expand(text, char=name, user=address(soulmate.player), original=original, seed=str(soulmate.pk))
