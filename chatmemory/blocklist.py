"""Finds blocked words in any letter case or width, with a Korean particle attached, but not inside English words."""

import unicodedata

import regex

from chatmemory.conf import configured, options


@configured
def blocked_pattern() -> "regex.Pattern[str] | None":
    words = {unicodedata.normalize(form, word.strip()) for word in options().blocked_words for form in ("NFC", "NFD")}
    patterns = [_pattern(word) for word in sorted(words) if word]
    return regex.compile("|".join(patterns), regex.IGNORECASE) if patterns else None


def _pattern(word: str) -> str:
    letters = r"\p{Cf}*".join(map(_letter, word))
    start = r"(?<!\p{Latin})" if regex.match(r"\p{Latin}", word[0]) else ""
    end = r"(?:e?s)?(?!\p{Latin})" if regex.match(r"\p{Latin}", word[-1]) else ""
    return start + letters + end


def _letter(letter: str) -> str:
    if letter.isspace():
        return r"\s*"
    full_width = chr(ord(letter) + 0xFEE0) if "!" <= letter <= "~" else ""
    return f"[{regex.escape(letter)}{full_width}]"


def is_blocked(text: str) -> bool:
    pattern = blocked_pattern()
    return pattern is not None and pattern.search(text) is not None


def redact(text: str) -> str:
    pattern = blocked_pattern()
    return pattern.sub("***", text) if pattern else text
