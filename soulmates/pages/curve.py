"""The affection curve, in the units of its SVG."""

from dataclasses import dataclass
from datetime import datetime

from chatlog import reading
from chatlog.models import Turn
from soulmates.models import Soulmate
from soulmates.relationship import POINTS_A_LEVEL

MAX_TURNS = 200
LEFT, RIGHT, TOP, BOTTOM = 34, 388, 12, 148


@dataclass(frozen=True)
class Curve:
    scores: list[int]  # before the first turn drawn, then after each
    since: datetime

    @property
    def turns(self) -> int:
        return len(self.scores) - 1

    @property
    def points(self) -> list[tuple[int, int]]:
        step, low, high = (RIGHT - LEFT) / self.turns, *self._range
        return [(round(LEFT + n * step), _y(score, low, high)) for n, score in enumerate(self.scores)]

    @property
    def line(self) -> str:
        return "M" + " ".join(f"{x},{y}" for x, y in self.points)

    @property
    def area(self) -> str:
        return f"{self.line}V{BOTTOM}H{LEFT}z"

    @property
    def ticks(self) -> list[tuple[int, int]]:
        low, high = self._range
        return [(score, _y(score, low, high)) for score in (low, (low + high) // 2, high)]

    @property
    def _range(self) -> tuple[int, int]:
        """From level to level."""
        low, high = min(self.scores) // POINTS_A_LEVEL, max(self.scores) // POINTS_A_LEVEL + 1
        return low * POINTS_A_LEVEL, high * POINTS_A_LEVEL


def _y(score: int, low: int, high: int) -> int:
    return round(BOTTOM - (score - low) / (high - low) * (BOTTOM - TOP))


def affection_curve(soulmate: Soulmate) -> Curve | None:
    """Over the latest turns alone, so that a long relationship costs no more to draw."""
    played = reading.shown_turns(soulmate.conversation_id).filter(kind=Turn.Kind.CHAT, outcome=Turn.Outcome.OK)
    turns = list(played.only("affection_before", "affection_delta", "created_at").reverse()[:MAX_TURNS])[::-1]
    if not turns:
        return None
    scores = [turns[0].affection_before, *(turn.affection_after for turn in turns)]
    return Curve(scores, turns[0].created_at)
