"""What the game itself tells a player, beside the soulmate's reply."""

import re
from collections.abc import Iterable
from datetime import timedelta
from typing import TYPE_CHECKING

from django.conf import settings
from django.contrib.auth import get_user_model
from django.utils import timezone, translation
from django.utils.translation import gettext as _

if TYPE_CHECKING:
    from aifriends.players.models import Player

AI_DISCLOSURE, CRISIS, MASKED = "ai_disclosure", "crisis", "masked"
DISCLOSE_EVERY = timedelta(hours=3)

# A weak model may claim to be human, so the question itself brings the notice.
_ASKS_IF_HUMAN = re.compile(
    r"\b(?:are|r) (?:you|u) (?:\w+ ){0,3}?(?:human|person|real|ai|bot|robot|machine|chatbot)\b"
    r"|\b(?:talking|chatting) (?:to|with) (?:\w+ ){0,2}?(?:human|person|ai|bot|robot|machine|chatbot)\b"
    r"|(?:^|너|넌|니|당신|진짜|정말|혹시|실제)[^.!?]{0,8}?(?:사람|인간|ai|인공지능|로봇|봇|기계)"
    r" ?(?:이?야 ?\?|이?니|이?냐|이?지 ?\?|인가|이?에요 ?\?|예요 ?\?|이세요|맞|아니)",
    re.IGNORECASE,
)


def kinds(player: "Player", text: str, *, crisis: bool, masked: bool = False) -> list[str]:
    due = {CRISIS: crisis, AI_DISCLOSURE: _disclosure_is_due(player) or _ASKS_IF_HUMAN.search(text), MASKED: masked}
    return [kind for kind, is_due in due.items() if is_due]


def mark_shown(player: "Player", shown: list[str]) -> None:
    if AI_DISCLOSURE in shown and _disclosure_is_due(player):
        get_user_model().objects.filter(pk=player.pk).update(disclosed_at=timezone.now())


def describe(shown: Iterable[str]) -> list[dict[str, str]]:
    return [{"kind": kind, "text": _text(kind)} for kind in shown]


def _text(kind: str) -> str:
    if kind == AI_DISCLOSURE:
        return _("You are talking with an AI, not a person. Take a break whenever you need one.")
    if kind == MASKED:
        return _("Personal details in your message were hidden from the AI.")
    return _(
        "It sounds as if you are carrying something very heavy, and you don't have to carry it alone. "
        "You can reach a trained person at %(helpline)s, day or night. "
        "If you are in danger right now, please call your emergency number."
    ) % {"helpline": settings.HELPLINES[translation.get_language() or settings.LANGUAGE_CODE]}


def _disclosure_is_due(player: "Player") -> bool:
    last, now = player.disclosed_at, timezone.now()
    return (
        not last or now - last >= DISCLOSE_EVERY or last.astimezone(player.zone).day != now.astimezone(player.zone).day
    )
