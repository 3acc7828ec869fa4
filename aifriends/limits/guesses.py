"""Slows down password guesses and reset mails, whatever RATE_LIMITS says."""

from collections.abc import Callable
from typing import TypeVar

from django.http import HttpRequest

from aifriends.limits.buckets import Rate, take
from aifriends.limits.rates import RateLimited, address

T = TypeVar("T")

# Both belong to the guesser's address, so nobody can lock a player out from elsewhere.
AT_ONE_ACCOUNT = Rate(burst=8, per_hour=30)
AT_ANY_ACCOUNT = Rate(burst=60, per_hour=240)
MAILS_FROM_AN_ADDRESS = Rate(burst=10, per_hour=20)
MAILS_TO_A_MAILBOX = Rate(burst=3, per_hour=3)


def attempt(request: HttpRequest, username: str, check: Callable[[], T]) -> T:
    """Paid for before `check` runs, so that parallel guesses can't slip through, and refunded if it succeeds."""
    buckets = [AT_ONE_ACCOUNT.of("guess", address(request), username), AT_ANY_ACCOUNT.of("guess", address(request))]
    if any(waits := take(buckets)):
        raise RateLimited(max(waits))
    if result := check():
        take(buckets, -1)
    return result


def may_mail(request: HttpRequest, mailbox: str) -> bool:
    """A full mailbox is passed over in silence: the links that it has just been sent still work."""
    wait, is_full = take([MAILS_FROM_AN_ADDRESS.of("mail", address(request)), MAILS_TO_A_MAILBOX.of("mail", mailbox)])
    if wait:
        raise RateLimited(wait)
    return not is_full
