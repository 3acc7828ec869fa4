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


def refresh_statistics() -> None:
    """After a bulk load. MySQL may still take the tables for empty, and scan them rather than use an index."""
    if connection.vendor == "mysql" and not connection.in_atomic_block:  # it would commit
        tables = map(connection.ops.quote_name, connection.introspection.table_names())
        with connection.cursor() as cursor:
            cursor.execute(f"ANALYZE TABLE {', '.join(tables)}")
