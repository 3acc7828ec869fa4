"""SillyTavern chat histories: an optional header, then one JSON message a line."""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from typing import IO, Any

from django.utils.translation import gettext as _

from .dates import parse_date
from .errors import MB, BadFile, FileTooLarge, check_file_size
from .jsontext import check_storable, parse_object

MAX_BYTES = 50 * MB
MAX_LINES = 1_000_000

_HEADER_FIELDS = frozenset({"user_name", "character_name", "create_date", "chat_metadata"})
_FILLED_LINE = re.compile(rb"\S[^\r\n]*")
_FLAGS = {"true": True, "1": True, "false": False, "0": False, "": False}


@dataclass(frozen=True, slots=True)
class Line:
    is_user: bool
    text: str
    said_at: datetime | None
    """Aware. None only when no message of the file has a date."""
    wall_clock: datetime | None = None
    """The date as written, if it named no offset."""


def read_history(file: IO[bytes], zone: tzinfo) -> list[Line]:
    """The messages in file order, without system lines and empty ones. Dates with no offset are in `zone`."""
    content = file.read(MAX_BYTES + 1)
    check_file_size(len(content), MAX_BYTES)
    content = content.removeprefix(b"\xef\xbb\xbf")
    if not _FILLED_LINE.search(content):
        raise BadFile(_("The file is empty."))
    lines = []
    for index, match in enumerate(_FILLED_LINE.finditer(content)):
        if index == MAX_LINES:
            raise FileTooLarge(_("The file has more than %(limit)d lines.") % {"limit": MAX_LINES})
        try:
            if line := _read_line(parse_object(match[0]), zone):
                lines.append(line)
        except BadFile as error:
            place = {"number": _line_number(content, match.start()), "problem": error}
            raise type(error)(_("Line %(number)d: %(problem)s") % place) from None
    return list(_fill_dates(lines))


def write_history(lines: Iterable[Line], *, user_name: str, character_name: str) -> Iterator[bytes]:
    yield _write_row({"user_name": user_name, "character_name": character_name, "chat_metadata": {}})
    for line in lines:
        row = {"name": user_name if line.is_user else character_name, "is_user": line.is_user, "mes": line.text}
        if line.said_at:
            row["send_date"] = line.said_at.astimezone(UTC).isoformat().replace("+00:00", "Z")
        yield _write_row(row)


def _write_row(row: dict[str, Any]) -> bytes:
    return json.dumps(row, ensure_ascii=False).encode() + b"\n"


def _read_line(row: dict[str, Any], zone: tzinfo) -> Line | None:
    if "mes" not in row and not _HEADER_FIELDS.isdisjoint(row):
        return None
    if row.get("is_system") and _flag(row, "is_system"):
        return None
    text = row.get("mes")
    if not isinstance(text, str):
        raise BadFile(_("The field mes must hold the text of the message."))
    if not text.strip():
        return None
    check_storable(text, ("mes",))
    date = row.get("send_date")
    text = unicodedata.normalize("NFC", text.strip())
    said_at, wall_clock = parse_date(date, zone) if date else (None, None)
    return Line(_flag(row, "is_user"), text, said_at, wall_clock)


def _flag(row: dict[str, Any], field: str) -> bool:
    flag = _FLAGS.get(str(row.get(field)).lower())
    if flag is None:
        raise BadFile(_("The field %(field)s must be true or false.") % {"field": field})
    return flag


def _fill_dates(lines: list[Line]) -> Iterator[Line]:
    """An undated message takes the date before it or, at the start of the file, the first one."""
    dated = next((line for line in lines if line.said_at), None)
    for line in lines:
        dated = line if line.said_at else dated
        yield line if line.said_at or not dated else Line(line.is_user, line.text, dated.said_at, dated.wall_clock)


def _line_number(content: bytes, offset: int) -> int:
    feeds, returns, pairs = (content.count(ending, 0, offset) for ending in (b"\n", b"\r", b"\r\n"))
    return feeds + returns - pairs + 1
