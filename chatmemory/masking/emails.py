"""Finds e-mail addresses in folded text."""

import re
from collections.abc import Iterator

from chatmemory.masking.kinds import Kind, Span

_LETTER = "a-z0-9à-öø-ɏ"
# Particles are glued to addresses, so a name is never part Hangul. The look-behind keeps the search linear.
_NAME = rf"(?<![{_LETTER}_%+-])[{_LETTER}_%+-]++(?:[.'][{_LETTER}_%+-]{{1,64}}+){{0,8}}+\.?"
_LABEL = rf"[{_LETTER}][{_LETTER}-]{{0,62}}+"
_HOST = rf"(?:{_LABEL}\.){{1,8}}"
_COMMON_ENDING = r"(?:com|net|org|edu|kr)(?![a-z])"
_PROVIDER = "(?:gmail|naver|daum|hanmail|kakao|nate|hotmail|outlook|yahoo|icloud|네이버|지메일|한메일)"
_DOT = r"(?:\ ?[\[(]dot[\])]\ ?|\ dot\ |\ ?[닷점]\ ?|\ ?\.\ ?)"
_AT = r"\ ?(?:@|골뱅이|\[at\]|\(at\))\ ?"
_EMAIL = re.compile(
    rf"""
    {_NAME}(?:
        @{_HOST}(?!(?:png|jpe?g|gif|svg|webp)(?![a-z.]))[a-z]{{2,24}}  # but not icon@2x.png
        | {_AT}(?:{_LABEL}{_DOT}){{1,3}}(?:{_COMMON_ENDING}|컴|넷)  # loosely written, so with a sure ending
        | \ at\ (?:{_LABEL}\ dot\ ){{1,3}}{_COMMON_ENDING}
        | {_AT}{_PROVIDER}(?:\ ?닷컴)?(?![a-z])
    )
    | [가-힣]{{1,10}}+@{_HOST}{_COMMON_ENDING}
    """,
    re.IGNORECASE | re.VERBOSE,
)
_SIGN = re.compile(r"@|골뱅이| dot |[\[(]at[\])]")


def find_emails(text: str) -> Iterator[Span]:
    if _SIGN.search(text):
        yield from (Span(*match.span(), Kind.EMAIL) for match in _EMAIL.finditer(text))
