"""The ways in which identifying numbers are written, and the evidence that each way needs."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import phonenumbers

from chatmemory.masking import context
from chatmemory.masking.kinds import Kind


@dataclass
class Number:
    """A stretch of text that has the shape of an identifier."""

    text: str
    start: int
    end: int

    @property
    def written(self) -> str:
        return self.text[self.start : self.end]

    @cached_property
    def groups(self) -> list[str]:
        return re.findall(r"\d+", self.written)

    @property
    def digits(self) -> str:
        return "".join(self.groups)

    @cached_property
    def topic(self) -> str | None:
        return context.topic(self.text, self.start, self.end)

    @property
    def is_amount(self) -> bool:
        is_round = len(self.digits.rstrip("0")) <= 3 and self.digits[0] != "0"
        return self.written.lstrip("+").isdigit() and (is_round or context.is_quantity(self.text, self.start, self.end))

    @property
    def is_in_a_code(self) -> bool:
        """Part of a link, a hash or a reference such as INV-2031-000417."""
        before, after = self.text[max(0, self.start - 3) : self.start], self.text[self.end : self.end + 2]
        return bool(re.search(r"(?:[A-Z]-?|[a-z][/=_]|#|\d[a-z]+)$", before) or re.match(r"[A-Za-z]\d|-[A-Z]", after))


@dataclass(frozen=True)
class Shape:
    kind: Kind
    pattern: re.Pattern[str]
    accepts: Callable[[Number], bool]


def _always(number: Number) -> bool:
    return True


def _unexplained(number: Number) -> bool:
    """Nothing says that it is something harmless."""
    return not number.is_amount and number.topic != context.HARMLESS and not (number.is_in_a_code and not number.topic)


def _named(kind: Kind) -> Callable[[Number], bool]:
    """The words around it say that it is of this kind."""
    return lambda number: not number.is_amount and not _is_dates_or_series(number) and number.topic == kind.name


def _is_dates_or_series(number: Number) -> bool:
    groups = number.groups
    if re.match(rf"{_DATE}(?!\d)(?![-.]\d{{5}})|\d\d?[-.]\d\d?[-.](?:19|20)\d\d(?!\d)", number.written):
        return True
    years = all(re.fullmatch(r"(?:19|20)\d\d", group) for group in groups)
    round_figures = all(re.fullmatch(r"[1-9]\d*00", group) for group in groups)
    return len(groups) > 1 and (years or round_figures or (max(map(len, groups)) < 3 and groups[0][0] != "0"))


def _passes_luhn(number: Number) -> bool:
    digits = [int(digit) for digit in reversed(number.digits)]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0


def _is_grouped_card(number: Number) -> bool:
    """A mistyped card number is still one, so the check digit is only one piece of evidence."""
    issued = number.digits[0] in "34569"
    if issued and _passes_luhn(number) and number.topic != context.HARMLESS:
        return True
    if _is_dates_or_series(number):
        return False
    plausible = issued or "-" in number.written or _passes_luhn(number)
    return number.topic == Kind.CARD.name or (plausible and _unexplained(number))


def _is_checked_card(number: Number) -> bool:
    return _passes_luhn(number) and number.topic != Kind.ACCOUNT.name and _unexplained(number)


def _is_international(number: Number) -> bool:
    try:
        parsed = phonenumbers.parse("+" + number.digits.removeprefix("00"))
    except phonenumbers.NumberParseException:
        return False
    is_decimal = re.fullmatch(r"\+\d{1,3}\.\d+(?: \d+\.\d+)?", number.written) and number.topic != Kind.PHONE.name
    possible = phonenumbers.is_possible_number_with_reason(parsed) == phonenumbers.ValidationResult.IS_POSSIBLE
    return possible and not is_decimal and not number.is_amount


def _is_american(number: Number) -> bool:
    """Ten bare digits could be anything, so the area code must exist."""
    return _unexplained(number) and phonenumbers.is_valid_number(phonenumbers.parse(number.digits, "US"))


def _is_hyphenated_account(number: Number) -> bool:
    longest = max(map(len, number.groups))
    return longest >= 4 and not _is_dates_or_series(number) and _unexplained(number)


def _shape(kind: Kind, pattern: str, accepts: Callable[[Number], bool]) -> Shape:
    return Shape(kind, re.compile(rf"(?:{pattern})(?!\d)"), accepts)


_GAP = r"(?:[ \n]{0,2}[-./_~]{1,2}[ \n]{0,2}|[ \n]{1,3})"
_END = r"(?![-.:,]\d)"
_MONTH, _DAY = r"(?:0[1-9]|1[0-2])", r"(?:0[1-9]|[12]\d|3[01])"
_DATE = rf"(?:19|20)\d\d[-. ]?{_MONTH}[-. ]?{_DAY}"
_KOREAN_PREFIX = r"(?:1[016789]|2|[36][1-4]|4[1-4]|5[1-5]|70|80|50\d)"
_KOREAN_REST = rf"(?:\) ?|{_GAP})?\d{{3,4}}{_GAP}?\d{{4}}"
_IS_HYPHEN = r" ?- ?"

# The first shape that matches and is accepted wins, so the surest come first.
SHAPES = (
    # With a country code.
    _shape(Kind.PHONE, rf"(?:\(\+ ?82\)|\+ ?82){_GAP}?(?:\(0\) ?|\(?0?){_KOREAN_PREFIX}{_KOREAN_REST}", _always),
    *(
        # Longest first: the digits that follow a number in the same line are not part of it.
        _shape(Kind.PHONE, rf"(?:\(\+|\+ ?\(?|00)[1-9](?:[-. ()]{{0,3}}\d){{{more}}}(?![-.]\d)", _is_international)
        for more in range(14, 6, -1)
    ),
    _shape(Kind.PHONE, rf"82{_GAP}?0?10{_GAP}?\d{{4}}{_GAP}?\d{{4}}", _unexplained),
    # Birth date, then seven digits that begin with the century and sex (5 to 8 for foreigners).
    _shape(
        Kind.REGISTRATION,
        rf"\d\d{_MONTH}{_DAY}{_IS_HYPHEN}[1-8]\d{{6}}(?!-\d{{1,2}}(?!\d))",
        lambda n: _unexplained(n) or not re.search("주문|송장|order", n.text[max(0, n.start - 12) : n.start], re.I),
    ),
    _shape(
        Kind.REGISTRATION,
        rf"\d\d[-. ]?{_MONTH}[-. ]?{_DAY}{_GAP}?[1-8] ?\d{{6}}",
        lambda number: _unexplained(number) and number.topic != Kind.ACCOUNT.name,
    ),
    _shape(
        Kind.REGISTRATION,
        rf"\d{{6}}{_GAP}?\d{{7}}|[1-8]\d{{6}}{_END}|\d{{3}} ?\d\d ?\d{{4}}{_END}",
        _named(Kind.REGISTRATION),
    ),
    _shape(Kind.REGISTRATION, rf"\d{{3}}-\d\d-\d{{4}}{_END}", lambda n: n.digits[0] != "0" and _unexplained(n)),
    # Korean mobiles, then landlines, whose shape some account numbers begin with.
    _shape(Kind.PHONE, rf"(?:\((?=\d+\)))?01[016789]{_KOREAN_REST}(?!-\d{{1,2}}(?![\d]))", _always),
    _shape(Kind.PHONE, rf"0(?:{_GAP}?1){_GAP}?0(?:{_GAP}?\d){{8}}{_END}", lambda n: set(n.digits) > {"0", "1"}),
    _shape(
        Kind.PHONE,
        rf"(?:\((?=\d+\)))?0{_KOREAN_PREFIX}{_KOREAN_REST}(?!-\d)",
        lambda number: len(number.groups) > 2 or _unexplained(number),
    ),
    # Cards: in fours, as American Express and Diners print them, or in one piece.
    _shape(Kind.CARD, rf"[3-6]\d{{3}}(?:{_GAP}\d{{4}}){{3}}-\d{{3}}{_END}", _is_checked_card),
    _shape(
        Kind.CARD,
        rf"\d{{4}}(?:{_GAP}\d{{4}}){{3}}(?!-\d{{4}}(?![-\d]))|3\d{{3}}{_GAP}\d{{6}}{_GAP}\d{{4,5}}",
        _is_grouped_card,
    ),
    _shape(
        Kind.CARD,
        rf"[2-69](?:{_GAP}?\d){{15}}|3(?:{_GAP}?\d){{13,14}}|[46]\d{{18}}",
        lambda n: len(n.groups) < 5 and _is_checked_card(n),
    ),
    _shape(Kind.CARD, rf"\d(?:(?:{_GAP}|, ?)?\d){{14,15}}|\d{{13,19}}", _named(Kind.CARD)),
    # North American numbers.
    _shape(Kind.PHONE, rf"(?:1{_GAP}?)?\([2-9]\d\d\){_GAP}?\d{{3}}{_GAP}?\d{{4}}", _always),
    _shape(
        Kind.PHONE,
        rf"(?:1{_GAP})?[2-9]\d\d(?:{_IS_HYPHEN}|\.)\d{{3}}(?:{_IS_HYPHEN}|\.)\d{{4}}(?!-\d)",
        lambda number: _unexplained(number) or phonenumbers.is_valid_number(phonenumbers.parse(number.digits, "US")),
    ),
    _shape(
        Kind.PHONE,
        rf"(?:1{_GAP}?)?[2-9]\d\d{_GAP}?\d{{3}}{_GAP}?\d{{4}}(?![-.]\d)",
        lambda n: n.topic != Kind.ACCOUNT.name and not _is_dates_or_series(n) and _is_american(n),
    ),
    # Accounts have no common format, so most need a word such as a bank's name.
    _shape(
        Kind.ACCOUNT,
        r"[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?(?![A-Za-z])",
        lambda n: int("".join(str(int(c, 36)) for c in n.written[4:] + n.written[:4] if c != " ")) % 97 == 1,
    ),
    _shape(Kind.ACCOUNT, rf"\d(?:(?:{_IS_HYPHEN})?\d){{9,16}}(?![-.]\d)|\d{{8,9}}{_END}", _named(Kind.ACCOUNT)),
    _shape(Kind.ACCOUNT, rf"(?!\d+\.\d+(?![.\d]))\d(?:[-. ]?\d){{9,13}}{_END}", _named(Kind.ACCOUNT)),
    # Any other number that is said to be a phone's, except a business's nationwide 15xx, 16xx or 18xx line.
    _shape(
        Kind.PHONE,
        rf"(?!1[568]\d\d-?\d{{4}}(?![-\d]))(?:0\d(?:[-. ]?\d){{7,10}}|\d{{3,4}}-\d{{4}}|\d{{2,5}}(?:[- ]?\d{{3,5}}){{2}}(?<=\d{{4}})){_END}",
        lambda n: (len(n.digits) >= 10 or len(n.groups) > 1 or n.digits[0] == "0") and _named(Kind.PHONE)(n),
    ),
    _shape(Kind.ACCOUNT, r"(?=\d+-\d+-\d)\d(?:-?\d){10,13}(?![-.]\d)", _is_hyphenated_account),
)
