"""Phrases that show a risk of suicide or self-harm, in Korean and English."""

import unicodedata

import regex

from soulmates.care.rules.english import ENGLISH
from soulmates.care.rules.korean import KOREAN
from soulmates.care.rules.language import Passage

__all__ = ["Passage", "Reading"]

_INVISIBLE = regex.compile(r"[\p{Cf}\p{Default_Ignorable_Code_Point}]")
# NFKC would turn the lone letters of slang such as ㅈㅅ into other characters.
_NOT_LONE_LETTERS = regex.compile(r"[^ㄱ-ㅣ]+")
_LANGUAGES = ((regex.compile("[가-힣ㄱ-ㅎ]"), KOREAN), (regex.compile("[a-z]"), ENGLISH))


class Reading:
    """A text as the rules see it, in whichever languages it is written."""

    def __init__(self, text: str) -> None:
        visible = _INVISIBLE.sub("", text)
        text = _NOT_LONE_LETTERS.sub(lambda run: unicodedata.normalize("NFKC", run[0]), visible).lower()
        self._parts = [(language, language.plain(text)) for letters, language in _LANGUAGES if letters.search(text)]

    def has_sign(self) -> bool:
        return any(language.has_sign(plain) for language, plain in self._parts)

    def passages(self) -> list[Passage]:
        """At least one, which is empty for a text in neither language."""
        return [passage for language, plain in self._parts for passage in language.passages(plain)] or [Passage("", 0)]
