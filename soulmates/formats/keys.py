"""Whether a lorebook's key occurs in a text, at a bounded cost."""

import math
import time
from functools import lru_cache

import regex

MAX_PATTERN_CHARS = 1_000
MAX_REPEATS = 10_000
SECONDS_PER_PATTERN = 0.02
SECONDS_FOR_PATTERNS = 0.1
SECONDS_PER_SCAN = 0.3

# Letters of scripts that put a space after each word. Korean attaches particles; Japanese and Chinese have no spaces.
_SPACED = r"[\p{Latin}\p{Cyrillic}\p{Greek}\d]"
_WORD_EDGE = regex.compile(rf"(?<!{_SPACED})|(?!{_SPACED})")
_SYLLABLE = regex.compile(r"[가-힣]")
_SLASHED = regex.compile(r"/(.+)/([dgimsuvy]*)", regex.S)
_OPERATOR = regex.compile(r"[\\^$|?*+(\[{]")
_COUNT = regex.compile(r"\{(\d+)")
# Recursion, verbose mode and other extensions that JavaScript, for which cards are written, lacks.
_EXOTIC = regex.compile(r"\(\?(?![:=!<]|[ims]+[:)])")
_FLAGS = {"i": regex.I, "m": regex.M, "s": regex.S}


class Scan:
    """One turn's search. Time is the thread's processor time, so a busy server finds the same keys."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._folded = text.casefold()
        self._deadline = time.thread_time() + SECONDS_PER_SCAN
        # Patterns have their own allowance, so that slow ones leave time for plain keys.
        self._seconds_left = SECONDS_FOR_PATTERNS

    def finds(self, key: str, *, use_regex: bool, case_sensitive: bool) -> bool:
        if self._is_late():
            return False
        key = key.strip()
        if self._has_word(key, case_sensitive):
            return True
        # SillyTavern sets use_regex on every entry, so a key without operators stays a word.
        is_pattern = use_regex and (_OPERATOR.search(key) or _SLASHED.fullmatch(key))
        return bool(is_pattern) and self._has_pattern(key, case_sensitive)

    def _is_late(self) -> bool:
        return time.thread_time() > self._deadline

    def _has_word(self, key: str, case_sensitive: bool) -> bool:
        text, key = (self._text, key) if case_sensitive else (self._folded, key.casefold())
        start = text.find(key) if key else -1
        while start >= 0 and not self._is_late():
            # A lone syllable ends too many other words: 말 is not in 정말.
            is_word_ending = start and _SYLLABLE.fullmatch(key) and _SYLLABLE.match(text, start - 1)
            if not is_word_ending and _WORD_EDGE.match(text, start) and _WORD_EDGE.match(text, start + len(key)):
                return True
            start = text.find(key, start + 1)
        return False

    def _has_pattern(self, key: str, case_sensitive: bool) -> bool:
        if self._seconds_left <= 0 or len(key) > MAX_PATTERN_CHARS:
            return False
        start = time.thread_time()
        try:
            pattern = _compile(key, case_sensitive)
            return bool(pattern and pattern.search(self._text, timeout=SECONDS_PER_PATTERN, concurrent=False))
        except TimeoutError:
            return False
        finally:
            self._seconds_left -= time.thread_time() - start


@lru_cache(maxsize=1024)
def _compile(key: str, case_sensitive: bool) -> regex.Pattern[str] | None:
    source, letters = slashed.groups() if (slashed := _SLASHED.fullmatch(key)) else (key, "" if case_sensitive else "i")
    # Compiling has no timeout, and it unrolls counted repeats.
    if _EXOTIC.search(source) or math.prod(int(count) or 1 for count in _COUNT.findall(source)) > MAX_REPEATS:
        return None
    try:
        return regex.compile(source, sum(_FLAGS.get(letter, 0) for letter in set(letters)), cache_pattern=False)
    except (regex.error, RecursionError, ValueError):
        return None
