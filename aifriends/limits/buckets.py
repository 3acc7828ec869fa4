"""Token buckets: in Redis when there is one, so that processes share them, and otherwise in this process.

A bucket is stored as one number, the time at which it is full again, and expires at that time.
"""

import functools
import logging
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass

import redis
from django.conf import settings
from django.core.cache import caches
from django.utils.crypto import salted_hmac
from redis.backoff import NoBackoff
from redis.commands.core import Script
from redis.retry import Retry

OUTAGE_SECONDS = 5  # Redis is left alone this long after a failure, or every request would wait for its timeout

logger = logging.getLogger(__name__)
_lock = threading.Lock()
_redis_is_back_at = 0.0


@dataclass(frozen=True)
class Bucket:
    key: str
    size: int
    refill_seconds: float  # for one token


@dataclass(frozen=True)
class Rate:
    """`burst` requests at once, and `per_hour` from then on."""

    burst: int
    per_hour: float

    def of(self, *owner: object) -> Bucket:
        """The key is a keyed hash, so that no id, username or address can be read from the cache."""
        digest = salted_hmac("limits", repr((self, owner)), algorithm="sha256").hexdigest()
        return Bucket("limit:" + digest[:32], self.burst, 3600 / self.per_hour)


def take(buckets: Sequence[Bucket], tokens: int = 1) -> list[float]:
    """Takes from every bucket or from none, and returns the seconds that each lacks. Negative tokens are put back."""
    global _redis_is_back_at
    if settings.REDIS_URL and time.monotonic() >= _redis_is_back_at:
        try:
            return _take_shared(buckets, tokens)
        except redis.RedisError as error:
            logger.warning("Redis failed (%s), so rate limits are counted per process", type(error).__name__)
            _redis_is_back_at = time.monotonic() + OUTAGE_SECONDS
    return _take_here(buckets, tokens)


def _take_here(buckets: Sequence[Bucket], tokens: int) -> list[float]:
    cache = caches["local"]
    with _lock:
        now = time.time()
        owed = [max(cache.get(each.key, 0) - now, 0) + tokens * each.refill_seconds for each in buckets]
        waits = [max(debt - each.size * each.refill_seconds, 0) for each, debt in zip(buckets, owed, strict=True)]
        if not any(waits):
            for each, debt in zip(buckets, owed, strict=True):
                if debt > 0:
                    cache.set(each.key, now + debt, debt)
                else:
                    cache.delete(each.key)
    return waits


# The same in one atomic round trip, on Redis's clock, since the machines' clocks may differ.
_TAKE = """
local clock = redis.call('TIME')
local now, owed, waits, refused = clock[1] * 1000 + math.floor(clock[2] / 1000), {}, {}, false
for i, key in ipairs(KEYS) do
    local size, refill = ARGV[2 * i], ARGV[2 * i + 1]
    owed[i] = math.max((redis.call('GET', key) or 0) - now, 0) + ARGV[1] * refill
    waits[i] = math.max(owed[i] - size * refill, 0)
    refused = refused or waits[i] > 0
end
for i, key in ipairs(refused and {} or KEYS) do
    if owed[i] > 0 then redis.call('SET', key, now + owed[i], 'PX', owed[i]) else redis.call('DEL', key) end
end
return waits
"""


@functools.cache
def _script(url: str) -> Script:
    options = {"socket_connect_timeout": 0.5, "socket_timeout": 0.5, "retry": Retry(NoBackoff(), 1)}
    return redis.from_url(url, **options).register_script(_TAKE)


def _take_shared(buckets: Sequence[Bucket], tokens: int) -> list[float]:
    shapes = [number for each in buckets for number in (each.size, round(each.refill_seconds * 1000))]
    return [wait / 1000 for wait in _script(settings.REDIS_URL)([each.key for each in buckets], [tokens, *shapes])]
