"""Reads settings from the environment and `.env`. A bad value raises one line that names its variable."""

import io
import re
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

import environ
from django.core.exceptions import ImproperlyConfigured

T = TypeVar("T")

# People write spaces around the sign and comments after the value; django-environ would skip or keep them.
_ASSIGNMENT = re.compile(
    r"""\s* (?:export\s+)? (?P<name>[A-Za-z0-9_]+) \s* =
    (?: \s+ \#.*
      | \s* (?P<quote>["']) (?P<quoted>.*?) (?P=quote) \s* (?:\#.*)?
      | \s*+ (?!["']) (?P<bare>.*?) (?:\s+\#.*|\s*) )""",
    re.VERBOSE,
)

names_read: set[str] = set()


def load_dotenv(path: Path) -> None:
    if not path.is_file():
        return
    try:
        content = path.read_text("utf-8-sig")
        if "\0" in content:  # UTF-16 without a byte order mark
            raise UnicodeError
    except (UnicodeError, OSError) as error:
        raise ImproperlyConfigured(f"{path} can't be read ({type(error).__name__}): save it as UTF-8") from None
    tidy = []
    for number, line in enumerate(content.splitlines(), 1):
        if match := _ASSIGNMENT.fullmatch(line):
            # In single quotes, the backslashes of a Windows path stay as they are.
            tidy.append(f"{match['name']}='{match['quoted'] or match['bare'] or ''}'")
        elif line.strip() and not line.lstrip().startswith("#"):
            raise ImproperlyConfigured(f"{path}, line {number}: expected NAME=value, with any quotes closed")
    try:
        environ.Env.read_env(io.StringIO("\n".join(tidy)))
    except UnicodeError:
        raise ImproperlyConfigured(f"{path} holds text that this locale can't: set PYTHONUTF8=1") from None


def text(name: str, default: str = "") -> str:
    names_read.add(name)
    value: str = environ.Env.ENVIRON.get(name, "").strip()
    if re.search("[\ud800-\udfff]", value):  # how Python passes on bytes that it can't decode
        raise ImproperlyConfigured(f"{name} must be UTF-8 text")
    return value or default


def parsed(name: str, parse: Callable[[str], T], expected: str, default: str = "") -> T:
    """The value is never shown, since it may hold a password."""
    value = text(name, default)
    try:
        return parse(value)
    except (ValueError, LookupError, OSError, RuntimeError):
        raise ImproperlyConfigured(f"{name} must be {expected}") from None


def matching(name: str, pattern: str, expected: str, default: str = "") -> str:
    if not re.fullmatch(pattern, text(name, default)):
        raise ImproperlyConfigured(f"{name} must be {expected}")
    return text(name, default)


def key(name: str) -> str:
    """It travels in an HTTP header."""
    return matching(name, "[ -~]*", "one line of ASCII")


def number(name: str, default: int, *, least: int, most: int = 1_000_000_000) -> int:
    def parse(value: str) -> int:
        if not least <= int(value) <= most:
            raise ValueError
        return int(value)

    return parsed(name, parse, f"a whole number from {least} to {most:,}", str(default))


def optional_number(name: str, *, least: int, most: int) -> int | None:
    return number(name, least, least=least, most=most) if text(name) else None


def seconds(name: str, default: float) -> float:
    def parse(value: str) -> float:
        if not 0 < float(value) <= 86_400:
            raise ValueError
        return float(value)

    return parsed(name, parse, "a number of seconds, above 0 and at most 86,400", str(default))


def choice(name: str, *choices: str) -> str:
    """The first choice is the default."""
    return parsed(name, lambda value: choices[choices.index(value.lower())], f"one of {', '.join(choices)}", choices[0])


def switch(name: str, default: bool) -> bool:
    words = dict.fromkeys(["on", "true", "yes", "1"], True) | dict.fromkeys(["off", "false", "no", "0"], False)
    return parsed(name, lambda value: words[value.lower()], "on or off", str(default))


def listed(name: str, default: str = "") -> list[str]:
    return [item.strip() for item in text(name, default).split(",") if item.strip()]


def url(name: str, *schemes: str) -> str:
    def parse(value: str) -> str:
        parts = urlsplit(value)
        place = parts.path if parts.scheme in ("sqlite", "unix") else parts.hostname
        well_formed = value.startswith(tuple(f"{scheme}://" for scheme in schemes)) and value.isprintable()
        if value and not (well_formed and place and parts.port != 0 and "#" not in value and " " not in parts.netloc):
            raise ValueError
        return value

    starts = " or ".join(f"{scheme}://" for scheme in schemes)
    return parsed(name, parse, f"an address that starts with {starts}, with any # / ? in a password percent-encoded")


def time_zone(name: str, default: str) -> str:
    def parse(value: str) -> str:
        system = Path("/usr/share/zoneinfo")  # where there is one, Django insists on it
        if system.exists() and not (system / value).is_file():
            raise ValueError
        return ZoneInfo(value).key

    return parsed(name, parse, "a time zone such as Asia/Seoul", default)
