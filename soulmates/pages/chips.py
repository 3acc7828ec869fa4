"""The words that the builder and quick chat offer. A chosen one reaches the model as the player read it."""

from dataclasses import dataclass

from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from soulmates.models import Soulmate


@dataclass(frozen=True)
class Traits:
    field: str  # its name in the API
    label: str
    offered: str  # with commas between, so that each language can have a list of its own
    chosen: list[str]

    @property
    def words(self) -> list[str]:
        return list(dict.fromkeys([*self.offered.split(", "), *self.chosen]))


def traits(soulmate: Soulmate) -> list[Traits]:
    personalities = _("warm, playful, calm, curious, shy, witty, honest, dependable, dreamy, secretly soft")
    hobbies = _("cooking, films, music, books, games, travel, running, drawing, cafés, cats")
    styles = _("casual, polite, short and dry, chatty, teasing, gentle, poetic, full of emoji")
    return [
        Traits("personalityKeywords", _("Personality"), personalities, soulmate.personality_keywords),
        Traits("hobbies", _("Hobbies"), hobbies, soulmate.hobbies),
        Traits("speechStyles", _("Way of speaking"), styles, soulmate.speech_styles),
    ]


def moods() -> list[str]:
    return pgettext("moods", "happy, excited, bored, tired, sad, anxious, angry").split(", ")
