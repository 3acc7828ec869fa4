import time

import pytest

from aifriends.limits import buckets


class Clock:
    now = time.time()
    monotonic = staticmethod(time.monotonic)

    def time(self):
        return self.now

    def advance(self, seconds):
        self.now += seconds


@pytest.fixture
def clock(monkeypatch, settings):
    """Stops the buckets' time. Redis has a clock of its own, so they are kept in this process."""
    settings.REDIS_URL = ""
    monkeypatch.setattr(buckets, "time", Clock())
    buckets.caches["local"].clear()
    yield buckets.time
    buckets.caches["local"].clear()
