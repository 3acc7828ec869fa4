"""The dashboard's charts, as coordinates for an SVG template."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import accumulate, pairwise
from operator import add

from django.utils.translation import gettext as _

from aifriends.support.models import DailyStats
from aifriends.support.statistics import percentile

LEFT, RIGHT, TOP, BOTTOM = 48, 356, 10, 140  # the plot, within the template's viewBox

Measure = Callable[[DailyStats], float | None]


@dataclass(frozen=True)
class Column:
    day: date
    caption: str
    area: str  # an SVG path, like each bar's outline
    bars: list[tuple[int, str]]  # with the number of its series


@dataclass(frozen=True)
class Chart:
    title: str
    columns: list[Column]
    ticks: list[tuple[int, str]]
    today: list[tuple[str, str]]  # each series' name and figure


def draw_all(days: Sequence[DailyStats]) -> list[Chart]:
    def latency(field: str) -> dict[str, Measure]:
        return {
            _("median"): lambda day: _ratio(percentile(getattr(day, field), 0.5), 1000),
            "p95": lambda day: _ratio(percentile(getattr(day, field), 0.95), 1000),
        }

    failures: dict[str, Measure] = {
        _("failed"): lambda day: _ratio(100 * day.failed, day.turns),
        _("fallback"): lambda day: _ratio(100 * day.fallbacks, day.turns),
    }
    tokens: dict[str, Measure] = {
        _("input"): lambda day: day.prompt_tokens,
        _("output"): lambda day: day.completion_tokens,
    }
    return [
        draw(_("Daily players"), days, {"": lambda day: day.players}),
        draw(_("Turns played"), days, {"": lambda day: day.turns}),
        draw(_("Turns per player"), days, {"": lambda day: _ratio(day.turns, day.players)}),
        draw(_("Failure rate"), days, failures, unit="%"),
        draw(_("Time to the first word"), days, latency("first_word_ms"), unit=" s", stacked=False),
        draw(_("Time to the whole reply"), days, latency("total_ms"), unit=" s", stacked=False),
        draw(_("Tokens"), days, tokens),
        draw(_("Crisis referrals"), days, {"": lambda day: day.crises}),
    ]


def draw(
    title: str, days: Sequence[DailyStats], series: dict[str, Measure], *, unit: str = "", stacked: bool = True
) -> Chart:
    """Series that aren't stacked overlap, so they must be given smallest first."""
    values = [[measure(day) for measure in series.values()] for day in days]
    tops = [list(accumulate((value or 0 for value in row), add if stacked else max)) for row in values]
    ceiling = _round_up(max(row[-1] for row in tops))
    step, columns = (RIGHT - LEFT) / len(days), []

    def box(position: int, low: float, high: float) -> str:
        bottom, top = (BOTTOM - value / ceiling * (BOTTOM - TOP) for value in (low, high))
        return f"M{LEFT + position * step:.1f} {bottom:.1f}V{top:.1f}h{step * 0.8:.1f}V{bottom:.1f}z"

    def figures(row: list[float | None]) -> list[tuple[str, str]]:
        return [(name, "–" if value is None else figure(value) + unit) for name, value in zip(series, row, strict=True)]

    for position, day in enumerate(days):
        spans = enumerate(pairwise([0.0, *tops[position]]))
        bars = [(number, box(position, low, high)) for number, (low, high) in spans if high > low]
        caption = ", ".join(f"{text} {name}".strip() for name, text in figures(values[position]))
        columns.append(Column(day.day, f"{day.day}: {caption}", box(position, 0, ceiling), bars))
    ticks = [(BOTTOM - (BOTTOM - TOP) * n // 2, figure(ceiling * n / 2) + unit) for n in range(3)]
    return Chart(title, columns, ticks, figures(values[-1]))


def figure(value: float) -> str:
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if value >= max(size * 0.9995, 10_000):
            return f"{value / size:.3g}{suffix}"
    return f"{value:,.0f}" if value >= 100 else f"{round(value, 2):.3g}"


def _round_up(value: float) -> float:
    """To a round number whose half is whole."""
    magnitude = 10.0 ** math.floor(math.log10(max(value, 1)))
    return next(magnitude * factor for factor in (2, 4, 6, 8, 10) if magnitude * factor >= value)


def _ratio(part: float | None, whole: float) -> float | None:
    return part / whole if whole and part is not None else None
