"""The days that a question names, in English or Korean."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {name: number for number, name in enumerate(_MONTHS.split(), 1)}
# "May" is a month only beside a number or after "in".
_MONTH = rf"(?P<month>{_MONTHS.replace(' may ', ' ').replace(' ', '|')}|(?<=\d )may|(?<=\b(?:in|of) )may|may(?=,? \d))"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_CALENDAR = [
    re.compile(pattern)
    for pattern in (
        rf"(?<!\d){_YEAR}[-./] ?(?P<month>\d\d?)[-./] ?(?P<day>\d\d?)(?!\d)",
        rf"(?<!\d)(?:{_YEAR}년 ?)?(?P<month>\d\d?)월(?: ?(?P<day>\d\d?)일)?",
        rf"\b{_DAY} (?:of )?{_MONTH}\b(?:,? ?{_YEAR})?",
        rf"\b{_MONTH}\b(?: {_DAY}\b)?(?:,? ?(?:of )?{_YEAR})?",
        rf"(?<!\d){_YEAR}(?!\d)",
    )
]

# How many days ago each one starts and ends, generously.
_RELATIVE = {
    re.compile(r"day before yesterday|그저께|그제"): (2, 2),
    re.compile(r"yesterday|last night|어제|어젯"): (1, 1),
    re.compile(r"last week|지난 ?주|저번 ?주"): (13, 2),
    re.compile(r"last month|지난 ?달|저번 ?달"): (60, 10),
    re.compile(r"last year|작년|지난 ?해"): (730, 60),
}
_UNITS = {"day": 1, "일": 1, "week": 7, "주": 7, "주일": 7, "month": 30, "달": 30, "개월": 30, "year": 365, "년": 365}
_COUNTS = {"a": 1, "one": 1, "two": 2, "three": 3, "한": 1, "일": 1, "두": 2, "세": 3}
_AGO = re.compile(rf"\b(\d{{1,2}}|{'|'.join(_COUNTS)}) ?({'|'.join(_UNITS)})s? ?(?:ago|전)")


@dataclass(frozen=True)
class Period:
    first: date
    last: date


def periods(text: str, today: date, years: range) -> list[Period]:
    """The first date in the text. One that names no year stands for that date in each of `years`."""
    text = text.casefold()
    for pattern in _CALENDAR:
        if found := pattern.search(text):
            return list(_on_calendar(found.groupdict(), years))
    if found := _AGO.search(text):
        unit = _UNITS[found[2]]
        days = (_COUNTS.get(found[1]) or int(found[1])) * unit
        return [Period(today - timedelta(days + unit // 2), today - timedelta(days - unit // 2))]
    for pattern, (first, last) in _RELATIVE.items():
        if pattern.search(text):
            return [Period(today - timedelta(first), today - timedelta(last))]
    return []


def _on_calendar(parts: dict[str, str | None], years: range) -> Iterator[Period]:
    name, day, year = parts.get("month"), parts.get("day"), parts["year"]
    month = _MONTH_NUMBERS.get(name or "") or int(name or 1)
    for number in [int(year)] if year else years:
        try:
            first = date(number, month, int(day or 1))
        except ValueError:
            continue
        yield Period(first, first + timedelta(0 if day else 30 if name else 364))
