"""Reads settings from the environment and `.env`. A bad value raises one line that names its variable."""

import io
import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar
from urllib.parse import urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured

T = TypeVar("T")

# People write spaces around the sign and comments after the value; django-environ would skip or keep them.
_ASSIGNMENT = re.compile(r"""\s*(?:export\s+)?(\w+)\s*=(?:\s+#.*|\s*(".*?"|'.*?'|.*?)(?:\s+#.*|\s*))""", re.ASCII)

names_read: set[str] = set()


def load_dotenv(path: Path) -> None:
    if not path.is_file():
        return
    try:
        lines = path.read_text("utf-8-sig").splitlines()
    except (UnicodeError, OSError) as error:
        raise ImproperlyConfigured(f"{path} can't be read ({type(error).__name__}): save it as UTF-8") from None
    tidy = []
    for number, line in enumerate(lines, 1):
        if match := _ASSIGNMENT.fullmatch(line):
            tidy.append(f"{match[1]}={match[2] or ''}")
        elif line.strip() and not line.lstrip().startswith("#"):
            raise ImproperlyConfigured(f"{path}, line {number}: expected NAME=value")
    environ.Env.read_env(io.StringIO("\n".join(tidy)))


def text(name: str, default: str = "") -> str:
    names_read.add(name)
    value: str = environ.Env.ENVIRON.get(name, "").strip()
    return value or default


def parsed(name: str, parse: Callable[[str], T], expected: str, default: str = "") -> T:
    """The value is never shown, since it may hold a password."""
    try:
        return parse(text(name, default))
    except (ValueError, LookupError, OSError, ImproperlyConfigured):
        raise ImproperlyConfigured(f"{name} must be {expected}") from None


def number(name: str, default: int, *, least: int, most: int = 1_000_000_000) -> int:
    def parse(value: str) -> int:
        if not least <= int(value) <= most:
            raise ValueError
        return int(value)

    return parsed(name, parse, f"a whole number from {least} to {most:,}", str(default))


def seconds(name: str, default: float) -> float:
    def parse(value: str) -> float:
        if math.isnan(float(value)) or not 0 < float(value) <= 86_400:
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
        if value and (parts.scheme not in schemes or not (parts.netloc or parts.path) or parts.port == 0):
            raise ValueError
        return value

    return parsed(name, parse, "an address that starts with " + " or ".join(f"{scheme}://" for scheme in schemes))
