"""Finds e-mail addresses in folded text."""

import re
from collections.abc import Iterator

from chatmemory.masking.kinds import Kind, Span

_LETTER = "a-z0-9à-öø-ɏ"
# Hangul is left out of both halves because particles are glued to addresses. The look-behind keeps the search linear.
_NAME = rf"(?<![{_LETTER}_%+-])[{_LETTER}_%+-]{{1,256}}+(?:[.'][{_LETTER}_%+-]{{1,64}}+){{0,8}}+\.?"
_HOST = rf"(?:[{_LETTER}][{_LETTER}-]{{0,62}}+\.){{1,8}}"
_WELL_KNOWN_HOST = r"(?:gmail|naver|daum|hanmail|kakao|nate|hotmail|outlook|yahoo|icloud)(?![a-z])"
_EMAIL = re.compile(
    rf"""{_NAME}(?:
        @{_HOST}(?!(?:png|jpe?g|gif|svg|webp)(?![a-z.]))[a-z]{{2,24}}  # but not icon@2x.png
        | (?:\ @\ |@\ ){_HOST}(?:com|net|org|edu|kr)(?![a-z])  # "meet @ noon.then" needs the stricter ending
        | @{_WELL_KNOWN_HOST}
    )""",
    re.IGNORECASE | re.VERBOSE,
)


def find_emails(text: str) -> Iterator[Span]:
    if "@" in text:
        yield from (Span(*match.span(), Kind.EMAIL) for match in _EMAIL.finditer(text))
