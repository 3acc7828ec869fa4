import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection


@contextmanager
def giving_way() -> Iterator[None]:
    """Wraps one transaction of many. SQLite has one writer, so back to back they would shut other processes out."""
    start = time.monotonic()
    yield
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        time.sleep(min(time.monotonic() - start, 0.11))  # a waiting writer looks again within 0.1 s
