"""Log lines that hold no player's text."""

import json
import logging
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime

from django.core.exceptions import DisallowedHost, ImproperlyConfigured
from django.db import InterfaceError, OperationalError

from chatmemory.errors import ModelError

request_id: ContextVar[str] = ContextVar("request_id", default="")

# Any other exception's message may quote the value that caused it.
_SAFE_TO_QUOTE = (ModelError, OSError, OperationalError, InterfaceError, ImproperlyConfigured, ImportError)
# These put a path, or the exception itself, into the message.
_PLAIN_MESSAGES = {"django.request": "request failed", "celery.app.trace": "task failed"}


class PrivateFormatter(logging.Formatter):
    def __init__(self, as_json: bool = False) -> None:
        super().__init__()
        self.as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "request": request_id.get(),
            "message": _PLAIN_MESSAGES.get(record.name) or record.getMessage(),
        }
        error = record.exc_info[1] if record.exc_info else None
        if error and not isinstance(error, DisallowedHost):
            entry["error"] = _describe(error)
        if self.as_json:
            return json.dumps(entry | getattr(record, "fields", {}), ensure_ascii=False)
        return " ".join(filter(None, entry.values()))


def _describe(error: BaseException) -> str:
    frames = "".join(traceback.format_tb(error.__traceback__))
    return f"\n{frames}{type(error).__name__}" + (f": {error}" if isinstance(error, _SAFE_TO_QUOTE) else "")
