"""Tells a deployment whose machines don't share one SECRET_KEY, since each would sign the others' players out."""

import logging
import os
from contextlib import suppress

from django.core import checks
from django.core.cache import cache
from django.db import connection
from django.utils.crypto import salted_hmac
from redis import RedisError

GENERATED = "SECRET_KEY is not set, so this machine uses one of its own. Give every machine the same SECRET_KEY."
DIFFERENT = (
    "SECRET_KEY differs from that of the process that started before this one. Unless you have just changed it "
    "everywhere, players will be signed out as they move between machines. Give every machine the same SECRET_KEY."
)

logger = logging.getLogger(__name__)


@checks.register(checks.Tags.security, deploy=True)
def check(**kwargs: object) -> list[checks.CheckMessage]:
    may_have_other_machines = connection.vendor == "mysql"
    if may_have_other_machines and not os.environ.get("SECRET_KEY", "").strip():
        return [checks.Warning(GENERATED, id="aifriends.W001")]
    return []


def compare() -> None:
    """Never stops the process: one machine is right with a key of its own, and a key may be changed."""
    if check():
        logger.warning(GENERATED)
    own = salted_hmac(__name__, "", algorithm="sha256").hexdigest()
    with suppress(RedisError):
        if cache.get_or_set(__name__, own, None) != own:
            logger.error(DIFFERENT)
            cache.set(__name__, own, None)
