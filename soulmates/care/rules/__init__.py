"""Phrases that show a risk of suicide or self-harm, in Korean and English."""

import unicodedata

import regex

from soulmates.care.rules.english import ENGLISH
from soulmates.care.rules.korean import KOREAN
from soulmates.care.rules.language import CERTAIN

__all__ = ["CERTAIN", "concern"]

_INVISIBLE = regex.compile(r"[\p{Cf}\p{Default_Ignorable_Code_Point}]")
# NFKC would turn the lone letters of slang such as ㅈㅅ into other characters.
_NOT_LONE_LETTERS = regex.compile(r"[^ㄱ-ㅣ]+")
_LANGUAGES = ((regex.compile("[가-힣ㄱ-ㅎ]"), KOREAN), (regex.compile("[a-z]"), ENGLISH))


def concern(text: str) -> int:
    """How worrying the wording is, from 0 to CERTAIN, in whichever language it is written."""
    plain = _NOT_LONE_LETTERS.sub(lambda run: unicodedata.normalize("NFKC", run[0]), _INVISIBLE.sub("", text)).lower()
    return max((language.points(plain) for letters, language in _LANGUAGES if letters.search(plain)), default=0)
