"""One spelling for each username, in an alphabet that SQLite and MySQL compare alike.

MySQL takes "josé" for "jose" and katakana for hiragana, and SQLite doesn't.
"""

import re
import unicodedata

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

GUEST_PREFIX = "guest-"


def normalize(username: str) -> str:
    return unicodedata.normalize("NFKC", username).casefold()


def is_valid(username: str) -> bool:
    return re.fullmatch("[a-z0-9가-힣@.+_-]{1,150}", normalize(username)) is not None


def validate(username: str) -> None:
    if not is_valid(username):
        raise ValidationError(_("Use only Hangul syllables, the letters a to z, digits and @ . + _ -"))
