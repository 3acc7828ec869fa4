"""A plain view of a text, so that patterns need to know only ASCII digits, hyphens, dots and spaces."""

import re
import unicodedata
from functools import cached_property, lru_cache

import regex

_INVISIBLE = r"\p{Default_Ignorable_Code_Point}\p{Cf}\p{Me}"
_VISIBLE = regex.compile(rf"[^{_INVISIBLE}]")
_ODD = re.compile(r"[^\n -~가-힣ㄱ-ㅠ]")
_DASH = regex.compile(r"[\p{Dash}ㅡー─━➖⁃˗]")
# A mobile number read aloud, or typed with the letter O.
_SPELLED_MOBILE = re.compile(r"(?:공일공|영일영|[Oo]1[Oo0]|01[Oo])(?:[-. ]{0,3}[공영일이삼사오육칠팔구Oo\d]){8}")
_SPELLED_DIGITS = str.maketrans("Oo공영일이삼사오육칠팔구", "0000123456789")


class Folded:
    def __init__(self, source: str) -> None:
        self._source = source
        plain = _ODD.sub(lambda match: _plain(match[0]), source)
        self.text = _SPELLED_MOBILE.sub(lambda match: match[0].translate(_SPELLED_DIGITS), plain)

    def original(self, start: int, end: int) -> tuple[int, int]:
        """Where a stretch of the plain view lies in the source."""
        if len(self.text) == len(self._source):
            return start, end
        return self._positions[start], self._positions[end - 1] + 1

    @cached_property
    def _positions(self) -> list[int]:
        return [match.start() for match in _VISIBLE.finditer(self._source)]


@lru_cache(maxsize=4096)
def _plain(char: str) -> str:
    """One character for a visible one, and none for an invisible one."""
    if not _VISIBLE.match(char):
        return ""
    if char.isdecimal():
        return str(int(char))
    if char.isspace():
        return " "
    if _DASH.match(char):
        return "-"
    if char in "·ㆍ・･‧∙•。":
        return "."
    plain = unicodedata.normalize("NFKC", char)
    return plain if len(plain) == 1 and plain.isascii() and not plain.isdigit() else char
