"""What speaks for and against a number being an identifier."""

import re
from dataclasses import dataclass
from functools import cached_property

import phonenumbers

from chatmemory.masking import context
from chatmemory.masking.kinds import Kind

MONTH, DAY = r"(?:0[1-9]|1[0-2])", r"(?:0[1-9]|[12]\d|3[01])"
_DATE = re.compile(rf"(?:19|20)\d\d[-. ]?{MONTH}[-. ]?{DAY}(?!\d)|\d\d?[-.]\d\d?[-.](?:19|20)\d\d(?!\d)")
_CODE_BEFORE, _CODE_AFTER = re.compile(r"(?:[A-Z]-?|[a-z][/=_]|#|\d[a-z]+)$"), re.compile(r"[A-Za-z]\d|-[A-Z]")
_LABEL_GAP = 5  # room for " is " or a particle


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
    def _cues(self) -> list[context.Cue]:
        return context.cues(self.text, self.start, self.end)

    def is_called(self, kind: Kind) -> bool:
        """A word for this kind is nearer than any word for something harmless."""
        if self.is_amount() or self.is_series():
            return False
        return next((cue.kind for cue in self._cues if cue.kind in (kind, None)), None) is kind

    def is_mainly_called(self, kind: Kind) -> bool:
        return self.is_called(kind) and self._cues[0].kind is kind

    def is_unlabelled(self) -> bool:
        """No word for something harmless stands right before it."""
        return not (self._cues and self._cues[0].kind is None and self._cues[0].distance <= _LABEL_GAP)

    def is_unexplained(self) -> bool:
        """Nothing about it or near it says that it is harmless."""
        if self.is_amount() or self.is_series():
            return False
        return self._cues[0].kind is not None if self._cues else not self._is_in_a_code()

    def is_amount(self) -> bool:
        if not self.written.lstrip("+").isdigit() or self.digits[0] == "0":
            return False
        return len(self.digits.rstrip("0")) <= 3 or context.is_quantity(self.text, self.start, self.end)

    def is_series(self) -> bool:
        """A date, or a list of years, round figures or small numbers."""
        if _DATE.match(self.written):
            return True
        lists = (r"(?:19|20)\d\d", r"[1-9]\d*0", r"[1-9]\d?0?")
        return len(self.groups) > 1 and any(all(re.fullmatch(item, group) for group in self.groups) for item in lists)

    def _is_in_a_code(self) -> bool:
        """Part of a link, a hash or a reference such as INV-2031-000417."""
        before = _CODE_BEFORE.search(self.text, max(0, self.start - 3), self.start)
        return bool(before or _CODE_AFTER.match(self.text, self.end))

    def _passes_luhn(self) -> bool:
        digits = [int(digit) for digit in reversed(self.digits)]
        return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0

    def is_grouped_card(self) -> bool:
        """A mistyped card number is still one, so the check digit is only one piece of evidence."""
        issued, checked = self.digits[0] in "34569", self._passes_luhn()
        if issued and checked and not self.is_series():
            return True
        return self.is_called(Kind.CARD) or ((issued or checked or "-" in self.written) and self.is_unexplained())

    def is_checked_card(self) -> bool:
        if not self._passes_luhn() or self.is_amount() or self.is_series():
            return False
        is_account = len(self.digits) < 15 and self.is_mainly_called(Kind.ACCOUNT)
        return self.is_unlabelled() and not is_account

    def is_registration(self) -> bool:
        """For thirteen digits with no hyphen, which barcodes and accounts have too."""
        return self.is_called(Kind.REGISTRATION) or (self.is_unexplained() and not self._is_beside(Kind.ACCOUNT))

    def _is_beside(self, kind: Kind) -> bool:
        return self.is_mainly_called(kind) and self._cues[0].distance <= 2 * _LABEL_GAP

    def is_international(self) -> bool:
        try:
            parsed = phonenumbers.parse("+" + self.digits.removeprefix("00"))
        except phonenumbers.NumberParseException:
            return False
        if self.written.startswith("00"):
            return phonenumbers.is_valid_number(parsed) and self.is_unexplained() and not self._is_beside(Kind.ACCOUNT)
        is_decimal = re.fullmatch(r"\+\d+\.\d+(?: -?\d+\.\d+)?", self.written) and not self.is_called(Kind.PHONE)
        possible = phonenumbers.is_possible_number_with_reason(parsed) == phonenumbers.ValidationResult.IS_POSSIBLE
        return possible and not is_decimal and not self.is_amount()

    def is_american(self) -> bool:
        """With its usual punctuation a number needs little else; without, its area code must exist."""
        exists = phonenumbers.is_valid_number(phonenumbers.parse(self.digits, "US"))
        if re.search(r"\d{3}[-.]\d{3}[-.]\d{4}", self.written):
            return self.is_unexplained() or (exists and self.is_unlabelled())
        return exists and self.is_unexplained() and not self._is_beside(Kind.ACCOUNT)

    def is_iban(self) -> bool:
        code = self.written.replace(" ", "")
        return int("".join(str(int(char, 36)) for char in code[4:] + code[:4])) % 97 == 1

    def is_short_account(self) -> bool:
        """Eight or nine digits are more often a sum of money, so the label must stand right before them."""
        before = self.text[max(0, self.start - 30) : self.start].lower()
        return bool(re.search(r"(?:account|acct|routing|계좌 ?번호)(?: number| no)?(?: is|[는가])?[ :#.]*$", before))

    def is_hyphenated_account(self) -> bool:
        is_isbn = len(self.digits) == 13 and self.groups[0] in ("978", "979")
        return max(map(len, self.groups)) >= 4 and not is_isbn and self.is_unexplained()
