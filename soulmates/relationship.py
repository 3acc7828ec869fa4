"""The rules of the game: affection, levels, stages and badges."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from django.utils.translation import gettext_lazy as _

from chatlog.models import Turn

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

    from soulmates.models import Soulmate

MAX_DELTA = 5
MAX_LEVEL = 10
POINTS_A_LEVEL = 10
# Two levels each. prompts/*/stages-v1.md says, line by line, how each one speaks.
STAGES = (_("Just met"), _("Getting closer"), _("Good friends"), _("Something special"), _("Soulmates"))
PROGRESS_FIELDS = ("affection_score", "turn_count", "badges", "last_talked_at")


@dataclass(frozen=True)
class Badge:
    name: "StrOrPromise"
    hint: "StrOrPromise"
    measure: str  # an attribute of Soulmate
    goal: int


BADGES = {
    "FIRST_CHAT": Badge(_("First hello"), _("Send your first message"), "turn_count", 1),
    "CHAT_10": Badge(_("Getting talking"), _("Talk 10 times"), "turn_count", 10),
    "CHAT_100": Badge(_("Never out of words"), _("Talk 100 times"), "turn_count", 100),
    "CHAT_1000": Badge(_("A thousand stories"), _("Talk 1,000 times"), "turn_count", 1000),
    "AFFECTION_10": Badge(_("A first spark"), _("Reach 10 affection"), "affection_score", 10),
    "AFFECTION_50": Badge(_("Close to the heart"), _("Reach 50 affection"), "affection_score", 50),
    "AFFECTION_90": Badge(_("One of a kind"), _("Reach 90 affection"), "affection_score", 90),
    "DAYS_7": Badge(_("One week together"), _("Talk on your 7th day or later"), "days_together", 7),
    "DAYS_100": Badge(_("100 days together"), _("Talk on your 100th day or later"), "days_together", 100),
}


def level(score: int) -> int:
    return min(MAX_LEVEL, 1 + score // POINTS_A_LEVEL)


def stage(score: int) -> int:
    return (level(score) - 1) // 2


def stage_name(score: int) -> str:
    return str(STAGES[stage(score)])


def _counts(turn: Turn) -> bool:
    return turn.kind == Turn.Kind.CHAT and turn.outcome == Turn.Outcome.OK


def advance(soulmate: "Soulmate", turn: Turn) -> None:
    """Applies a turn, and notes on it what `revert` needs. Saves neither."""
    turn.affection_before = soulmate.affection_score
    if not _counts(turn):
        turn.affection_delta = 0
        return
    soulmate.affection_score = turn.affection_after
    soulmate.turn_count += 1
    soulmate.last_talked_at = turn.created_at
    turn.new_badges = [
        code
        for code, badge in BADGES.items()
        if code not in soulmate.badges and getattr(soulmate, badge.measure) >= badge.goal
    ]
    soulmate.badges = soulmate.badges + turn.new_badges


def revert(soulmate: "Soulmate", turn: Turn) -> None:
    if _counts(turn):
        soulmate.affection_score = turn.affection_before
        soulmate.turn_count -= 1
        soulmate.badges = [code for code in soulmate.badges if code not in turn.new_badges]
