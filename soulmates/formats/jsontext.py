"""JSON from an uploaded file, and the check that a database can hold it."""

import json
import sys
from typing import Any

import regex
from django.utils.translation import gettext as _

from .errors import BadFile, FileTooLarge

MAX_DEPTH = 64  # MySQL's JSON columns stop at 100.
MAX_VALUES = 1_000_000
MAX_MARKS = 200

_UNSTORABLE = regex.compile("[\0\ud800-\udfff]")
_PILED_MARKS = regex.compile(rf"\p{{M}}{{1,{MAX_MARKS}}}+(*SKIP)\p{{M}}")

Path = tuple[str | int, ...]


def parse_object(content: bytes) -> dict[str, Any]:
    # Counted before parsing, because tiny values take 30 times more memory than they take in the file.
    if len(content) > MAX_VALUES and sum(map(content.count, b",[{")) > MAX_VALUES:
        raise FileTooLarge(_("The JSON holds more than %(limit)d values.") % {"limit": MAX_VALUES})
    try:
        value = json.loads(content)
    except UnicodeDecodeError:
        raise BadFile(_("The text is not UTF-8. Save the file as UTF-8.")) from None
    except RecursionError:
        raise _too_deep() from None
    except ValueError as error:
        position = getattr(error, "pos", 0) + 1
        raise BadFile(_("The JSON is broken at character %(position)d.") % {"position": position}) from None
    if not isinstance(value, dict):
        raise BadFile(_("The JSON must be an object in curly brackets."))
    return value


def check_storable(value: object, path: Path = ()) -> None:
    if len(path) > MAX_DEPTH:
        raise _too_deep()
    if isinstance(value, str):
        _check_text(value, path)
    elif isinstance(value, dict):
        for key, item in value.items():
            check_storable(key, (*path, key))
            check_storable(item, (*path, key))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            check_storable(item, (*path, index))
    elif isinstance(value, int | float) and not abs(value) <= sys.float_info.max:
        raise BadFile(_("The field %(field)s holds a number that is not finite.") % {"field": field_name(path)})


def has_piled_marks(text: str) -> bool:
    """Normalising a run of combining marks takes quadratic time."""
    return not text.isascii() and _PILED_MARKS.search(text) is not None


def field_name(path: Path) -> str:
    return _UNSTORABLE.sub("?", ".".join(map(str, path))[:100])


def _check_text(text: str, path: Path) -> None:
    if _UNSTORABLE.search(text):
        raise BadFile(_("The field %(field)s holds a NUL or half of a character.") % {"field": field_name(path)})
    if has_piled_marks(text):
        raise BadFile(
            _("The field %(field)s holds more than %(limit)d combining marks in a row.")
            % {"field": field_name(path), "limit": MAX_MARKS}
        )


def _too_deep() -> BadFile:
    return BadFile(_("The JSON is nested more than %(limit)d levels deep.") % {"limit": MAX_DEPTH})
