"""The ways in which SillyTavern has written `send_date`."""

import re
from datetime import UTC, datetime, timedelta, tzinfo

from django.utils.translation import gettext as _

from .errors import BadFile

# Well inside MySQL's DATETIME, in every time zone.
YEARS = range(1970, 3000)

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
# As milliseconds, a smaller number would be before 1974: it counts seconds.
_MIN_MILLISECONDS = 10**11
# Not strptime, whose month names follow the server's locale.
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_NUMBER = re.compile(r"\d{1,20}(\.\d+)?")
_STAMP = re.compile(r"(\d{4})-(\d\d?)-(\d\d?) ?@ ?(\d\d?)h ?(\d\d?)m ?(\d\d?)s(?: ?(\d{1,3})ms)?")
_SPELLED = re.compile(r"([a-z]{3,9})\.? (\d\d?),? (\d{4}),? (?:at )?(\d\d?):(\d\d)(?::(\d\d))?\s?([ap]m)?", re.I)


def parse_date(value: object, zone: tzinfo) -> tuple[datetime, datetime | None]:
    """The moment in UTC. A date that names no offset is taken to be in `zone`, and is also returned as written."""
    try:
        written = _parse(str(value).strip())
        moment = written.astimezone(UTC) if written.tzinfo else in_zone(written, zone)
    except (ValueError, OverflowError):
        raise BadFile(_("send_date is not a known kind of date. Write it like 2024-06-19T14:20:00Z.")) from None
    if moment.year not in YEARS:
        raise BadFile(
            _("send_date must be between the years %(first)d and %(last)d.") % {"first": YEARS[0], "last": YEARS[-1]}
        )
    return moment, None if written.tzinfo else written


def in_zone(wall_clock: datetime, zone: tzinfo) -> datetime:
    return wall_clock.replace(tzinfo=zone).astimezone(UTC)


def _parse(text: str) -> datetime:
    """Naive if the text names no offset."""
    if _NUMBER.fullmatch(text):
        number = float(text)
        return _EPOCH + timedelta(milliseconds=number if number >= _MIN_MILLISECONDS else number * 1000)
    if match := _STAMP.fullmatch(text):
        year, month, day, hour, minute, second, milliseconds = map(int, match.groups("0"))
        return datetime(year, month, day, hour, minute, second, milliseconds * 1000)  # noqa: DTZ001
    if match := _SPELLED.fullmatch(text):
        day, year, hour, minute, second = map(int, match.groups("0")[1:6])
        if match[7] and hour <= 12:
            hour = hour % 12 + (12 if match[7].lower() == "pm" else 0)
        return datetime(year, _MONTHS.index(match[1][:3].lower()) + 1, day, hour, minute, second)  # noqa: DTZ001
    return datetime.fromisoformat(text)
