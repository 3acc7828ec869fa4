"""Takes deleted bytes out of SQLite's files. On MySQL each function has nothing to do.

secure_delete zeroes a deleted row, but not the copies that earlier moves between pages left in their unused
space. Only VACUUM removes those, and only a truncating checkpoint empties the WAL.
"""

import time

from django.core.cache import cache
from django.db import connection

RESTING = "privacy:rewrite:resting"
REST_FACTOR = 30  # writers wait during a rewrite, so rewrites get at most a thirtieth of the time
DAYTIME_BYTES = 500 << 20  # a larger database would keep them waiting too long, and is rewritten at night
READER_WAIT_MS = 200
PATIENCE_SECONDS = 60


class JournalInUse(Exception):
    pass


def may_rewrite_now() -> bool:
    if connection.vendor != "sqlite":
        return True
    used = (_pragma("page_count") - _pragma("freelist_count")) * _pragma("page_size")
    return used <= DAYTIME_BYTES and not cache.get(RESTING)


def rewrite() -> None:
    if connection.vendor == "sqlite":
        start = time.monotonic()
        with connection.cursor() as cursor:
            try:
                cursor.execute("VACUUM")
            finally:  # one that fails for lack of disk has kept them waiting too
                cache.set(RESTING, True, int((time.monotonic() - start) * REST_FACTOR))


def empty_journal() -> bool:
    """False while a reader, such as a backup, still needs the WAL."""
    if connection.vendor != "sqlite":
        return True
    usual = _pragma("busy_timeout")
    _pragma("wal_checkpoint(PASSIVE)")  # most of the copying, without holding writers up
    _pragma(f"busy_timeout={READER_WAIT_MS}")  # they do wait for as long as the next one waits
    try:
        return not _pragma("wal_checkpoint(TRUNCATE)")
    finally:
        _pragma(f"busy_timeout={usual}")


def empty_journal_patiently() -> None:
    end = time.monotonic() + PATIENCE_SECONDS
    while not empty_journal():
        if time.monotonic() > end:
            raise JournalInUse("The rows are deleted, but a long reader, such as a backup, keeps them in SQLite's WAL.")
        time.sleep(1)


def _pragma(statement: str) -> int:
    with connection.cursor() as cursor:
        cursor.execute(f"PRAGMA {statement}")
        return int(cursor.fetchone()[0])
