"""SQLite has one writer at a time, and makes the others poll with growing sleeps.

That adds tens of milliseconds to a turn, and lets a long import starve everyone. So this process's threads wait on
a lock instead, which wakes the next one at once. Other processes still meet SQLite's own lock.
"""

import threading
from collections.abc import Callable
from typing import Any

from django.db import OperationalError
from django.db.backends.sqlite3 import base

_writers: dict[str, threading.Lock] = {}  # by file


class DatabaseWrapper(base.DatabaseWrapper):
    _held: "threading.Lock | None" = None

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.execute_wrappers.append(self._queued)

    def _queued(self, execute: Callable[..., Any], sql: str, *args: Any) -> Any:
        if self._held or not sql.startswith(("BEGIN", "INSERT", "UPDATE", "DELETE")):
            return execute(sql, *args)
        writer = _writers.setdefault(str(self.settings_dict["NAME"]), threading.Lock())
        if not writer.acquire(timeout=self.settings_dict["OPTIONS"].get("timeout", 5)):
            raise OperationalError("database is locked")
        self._held = writer
        try:
            return execute(sql, *args)
        finally:
            self._leave_unless_in_transaction()

    def _leave_unless_in_transaction(self, closed: bool = False) -> None:
        if self._held and (closed or not self.connection.in_transaction):
            self._held.release()
            self._held = None

    def _commit(self) -> None:
        try:
            super()._commit()  # type: ignore[misc]
        finally:
            self._leave_unless_in_transaction()

    def _rollback(self) -> None:
        try:
            super()._rollback()  # type: ignore[misc]
        finally:
            self._leave_unless_in_transaction()

    def _close(self) -> None:
        try:
            super()._close()  # type: ignore[misc]
        finally:
            self._leave_unless_in_transaction(closed=True)
