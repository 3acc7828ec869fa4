"""A lock for all processes of a deployment, which a crash releases."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection
from filelock import FileLock, Timeout

A_DAY = 24 * 3600


@contextmanager
def exclusive(name: str, *, wait: bool = False) -> Iterator[bool]:
    """Says whether it was acquired."""
    lock = _beside_sqlite if connection.vendor == "sqlite" else _in_mysql
    with lock(f"{connection.settings_dict['NAME']}.{name}.lock", A_DAY if wait else 0) as acquired:
        yield acquired


@contextmanager
def _beside_sqlite(path: str, seconds: int) -> Iterator[bool]:
    try:
        held = FileLock(path).acquire(seconds)
    except Timeout:
        yield False
    else:
        with held:
            yield True


@contextmanager
def _in_mysql(name: str, seconds: int) -> Iterator[bool]:
    name = hashlib.sha256(name.encode()).hexdigest()  # MySQL allows 64 characters
    with connection.cursor() as cursor:
        cursor.execute("SELECT GET_LOCK(%s, %s)", [name, seconds])
        try:
            yield bool(cursor.fetchone()[0])
        finally:
            cursor.execute("DO RELEASE_LOCK(%s)", [name])
