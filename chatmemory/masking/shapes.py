"""The ways in which identifying numbers are written, and the evidence that each way needs."""

import re
from collections.abc import Callable
from typing import NamedTuple

from chatmemory.masking.evidence import DAY, MONTH, Number
from chatmemory.masking.kinds import Kind

PHONE, REGISTRATION, CARD, ACCOUNT = Kind.PHONE, Kind.REGISTRATION, Kind.CARD, Kind.ACCOUNT


class Shape(NamedTuple):
    kind: Kind
    pattern: re.Pattern[str]
    evidence: Callable[[Number], bool] | None  # None if the shape is enough


def _shape(kind: Kind, pattern: str, evidence: Callable[[Number], bool] | None = None) -> Shape:
    return Shape(kind, re.compile(rf"(?:{pattern})(?!\d)"), evidence)


def _if_called(kind: Kind, pattern: str) -> Shape:
    return _shape(kind, pattern, lambda number: number.is_called(kind))


_GAP = r"(?:[ \n]{0,2}[-./_~]{1,2}[ \n]{0,2}|[ \n]{1,3})"
_HYPHEN = r"(?: ?- ?)"
_END = r"(?![-.]\d)"
_BRACKET = r"(?:\((?=\d{2,4}\)))?"
_KOREAN_PREFIX = r"(?:1[016789]|2|[36][1-4]|4[1-4]|5[1-5]|70|80|50\d)"
_KOREAN_REST = rf"(?:\){_GAP}?|{_GAP})?\d{{3,4}}{_GAP}?\d{{4}}"
_LANDLINE = rf"{_BRACKET}0{_KOREAN_PREFIX}"
_ACCOUNT_TAIL = r"-\d{1,3}(?![-\d])"  # some accounts are a phone number and a few digits more
_INTERNATIONAL = r"(?:\(\+|\+ ?\(?|00)[1-9]"

# The first shape that matches and has its evidence wins, so the surest come first.
SHAPES = (
    # With a country code. Longest first, since other digits may follow in the same line.
    _shape(PHONE, rf"(?:\(\+ ?82\)|\+ ?82\)?){_GAP}?(?:\(0\) ?|\(?0?){_KOREAN_PREFIX}{_KOREAN_REST}"),
    *(
        _shape(PHONE, rf"{_INTERNATIONAL}(?:[-. ()]{{0,3}}\d){{{more}}}{_END}", Number.is_international)
        for more in range(14, 6, -1)
    ),
    _shape(PHONE, rf"82{_GAP}?0?10{_GAP}?\d{{4}}{_GAP}?\d{{4}}", Number.is_unexplained),
    # A birth date, then seven digits that begin with the century and sex (5 to 8 for foreigners).
    _shape(REGISTRATION, rf"\d\d{MONTH}{DAY}{_HYPHEN}[1-8]\d{{6}}", Number.is_unlabelled),
    _shape(REGISTRATION, rf"\d\d[-. ]?{MONTH}[-. ]?{DAY}{_GAP}?[1-8] ?\d{{6}}", Number.is_registration),
    _if_called(REGISTRATION, rf"\d{{6}}{_GAP}?\d{{7}}|(?:[1-8]\d{{6}}|\d{{3}} ?\d\d ?\d{{4}}){_END}"),
    # An American social security number.
    _shape(REGISTRATION, rf"\d{{3}}-\d\d-\d{{4}}{_END}", Number.is_unexplained),
    # Korean mobiles, also digit by digit, and landlines.
    _shape(PHONE, rf"{_BRACKET}01[016789]{_KOREAN_REST}(?!{_ACCOUNT_TAIL})"),
    _shape(PHONE, rf"(?![01 ]{{15}})0 ?1 ?0(?:{_GAP}?\d){{8}}{_END}"),
    _shape(PHONE, rf"{_LANDLINE}(?:\){_GAP}?|{_GAP})\d{{3,4}}{_GAP}\d{{4}}(?!{_ACCOUNT_TAIL})"),
    _shape(PHONE, rf"{_LANDLINE}{_KOREAN_REST}{_END}", Number.is_unexplained),
    # Cards: in fours, as American Express and Diners print them, or in any other way.
    _shape(CARD, rf"[3-6]\d{{3}}(?:{_GAP}\d{{4}}){{3}}-\d{{3}}{_END}", Number.is_checked_card),
    _shape(CARD, rf"\d{{4}}(?:{_GAP}\d{{4}}){{3}}(?!-\d{{4}}(?![-\d]))", Number.is_grouped_card),
    _shape(CARD, rf"3\d{{3}}{_GAP}\d{{6}}{_GAP}\d{{4,5}}", Number.is_grouped_card),
    _shape(CARD, rf"(?=[2-69]\d{{3}})\d(?:(?:{_GAP}|, ?)?\d){{15}}", Number.is_checked_card),
    _shape(CARD, rf"3\d{{3}}(?:{_GAP}?\d){{10,11}}|[46]\d{{18}}", Number.is_checked_card),
    _shape(CARD, rf"\d{{13,19}}|\d{{4}}(?:{_GAP}?\d){{11,12}}{_END}", lambda number: number.is_mainly_called(CARD)),
    # North American phones.
    _shape(PHONE, rf"(?:1{_GAP}?)?\([2-9]\d\d\){_GAP}?\d{{3}}{_GAP}?\d{{4}}"),
    _shape(PHONE, rf"(?:1{_GAP}?)?[2-9]\d\d{_GAP}?\d{{3}}{_GAP}?\d{{4}}(?!{_ACCOUNT_TAIL}|\.\d)", Number.is_american),
    # Accounts have no common format, so most need a word such as a bank's name.
    _shape(ACCOUNT, r"[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?(?![A-Za-z])", Number.is_iban),
    _if_called(ACCOUNT, rf"\d(?:{_HYPHEN}?\d){{9,16}}{_END}"),
    _if_called(ACCOUNT, rf"(?=\d\d)\d(?:[- ]?\d){{9,13}}(?![천만원]){_END}"),
    _if_called(ACCOUNT, rf"(?=\d+\.\d+\.\d)(?!(?:\d{{1,3}}\.){{3}})\d(?:\.?\d){{9,13}}{_END}"),
    _shape(ACCOUNT, rf"\d{{8,9}}{_END}", Number.is_short_account),
    # Whatever else is said to be a phone's, except a business's nationwide 15xx, 16xx or 18xx line.
    _if_called(PHONE, rf"(?:0\d(?:[-. ]?\d){{7,10}}|\d{{2,3}}[- ]?\d{{3,5}}[- ]?\d{{4,5}}(?<=[-\d ]{{10}})){_END}"),
    _if_called(PHONE, rf"(?!1[568]\d\d-)\d{{3,4}}-\d{{4}}{_END}"),
    _shape(ACCOUNT, rf"(?=\d+-\d+-\d)\d(?:-?\d){{10,13}}{_END}", Number.is_hyphenated_account),
)
