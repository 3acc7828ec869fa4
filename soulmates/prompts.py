"""Prompt files: looked at on every turn, so that an edit needs no restart."""

import functools
import os
import re
import time

from django.conf import settings

from soulmates.relationship import STAGES

BASE_VERSION = "v1"
_PERSONA = {"name", "gender", "personality", "hobbies", "speech_style", "user"}
SLOTS = {
    "system": _PERSONA,
    "fewshot": _PERSONA,
    "rules": _PERSONA,
    "situation": {"now", "away", "stage"},
    "stages": set[str](),
    "crisis": set[str](),
    "opener": set[str](),
}
_SLOT = re.compile(r"\{([a-z_]+)\}")  # JSON's braces never match


def render(kind: str, language: str, /, **values: str) -> str:
    """Fills the slots in one pass, so that a value is never taken for a template."""
    return _SLOT.sub(lambda slot: values.get(slot[1], slot[0]), _read(kind, language))


def _read(kind: str, language: str) -> str:
    """A version needs only the files that it changes; the rest come from v1."""
    path = str(_find(kind, language, settings.PROMPT_VERSION) or _find(kind, language, BASE_VERSION))
    status = os.stat(path)
    # A file system's clock is coarse, so a file that has just changed may change again with the same time.
    settled = time.time() - max(status.st_ctime, status.st_mtime) > 2
    return (_text_of if settled else _text_of.__wrapped__)(path, status.st_ctime_ns, status.st_mtime_ns)


@functools.lru_cache(maxsize=64)
def _text_of(path: str, *times: int) -> str:
    with open(path, encoding="utf-8-sig") as file:
        return file.read().strip()


def _find(kind: str, language: str, version: str) -> str | None:
    folders = filter(None, (settings.PROMPTS_DIR, settings.BUILT_IN_PROMPTS_DIR))
    return next(filter(os.path.isfile, (f"{folder}/{language}/{kind}-{version}.md" for folder in folders)), None)


def problems() -> list[str]:
    """What would make a turn fail, or quietly ignore the operator's files."""
    found, languages, version = [], [code for code, _ in settings.LANGUAGES], settings.PROMPT_VERSION
    files = [(kind, language) for kind in SLOTS for language in languages]
    if len(version) > 40 or not any(_find(kind, language, version) for kind, language in files):
        found.append(f"no prompt file has the version {version}, as in ko/system-{version}.md")
    if settings.PROMPTS_DIR:
        used = re.compile(rf"({'|'.join(languages)})/[a-z]+-.+\.md")
        paths = (path for kind in SLOTS for path in settings.PROMPTS_DIR.rglob(f"{kind}-{version}.*"))
        names = (path.relative_to(settings.PROMPTS_DIR).as_posix() for path in paths if path.suffix in (".md", ".txt"))
        found += [
            f"{name} is not used: name it like ko/system-{version}.md" for name in names if not used.fullmatch(name)
        ]
    return found + [f"{language}/{kind} {problem}" for kind, language in files if (problem := _problem(kind, language))]


def _problem(kind: str, language: str) -> str:
    try:
        text = _read(kind, language)
    except (UnicodeError, OSError) as error:
        return f"can't be read ({type(error).__name__}): save it as UTF-8"
    if unknown := set(_SLOT.findall(text)) - SLOTS[kind]:
        return f"has the unknown slot {{{min(unknown)}}}; it may use: {', '.join(sorted(SLOTS[kind])) or 'none'}"
    if kind == "stages" and len(text.splitlines()) != len(STAGES):
        return f"must have {len(STAGES)} lines, one for each stage"
    return "is empty" if not text and kind != "fewshot" else ""
