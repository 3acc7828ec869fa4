"""Log lines that hold no player's text."""

import json
import logging
import re
import secrets
import traceback
from collections.abc import Iterable
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any

import redis
from celery import signals
from django.core.exceptions import DisallowedHost, ImproperlyConfigured
from django.db import InterfaceError, OperationalError

from chatmemory.errors import ModelError

request_id: ContextVar[str] = ContextVar("request_id", default="")

# Any other exception's message may quote the value that caused it.
_SAFE_TO_QUOTE = (
    *(ModelError, OSError, ImproperlyConfigured, ImportError),
    *(OperationalError, InterfaceError, redis.ConnectionError, redis.TimeoutError),
)
# These put a path, or the exception itself, into the message.
_PLAIN_MESSAGES = {"django.request": "request failed", "celery.app.trace": "task failed", "asyncio": "loop error"}
# Hexadecimal alone, so that a client can't write words into the log.
_PROXY_ID = re.compile(rb"[0-9a-fA-F-]{16,64}")

# Without an exception it would only repeat the access log, and call a starting server's 503 an error.
logging.getLogger("django.request").addFilter(lambda record: bool(record.exc_info))


def begin_request(headers: Iterable[tuple[bytes, bytes]]) -> None:
    """Takes the proxy's X-Request-ID, which joins its log to this one, or makes an id."""
    given = next((value for name, value in headers if name == b"x-request-id"), b"")
    request_id.set(given.decode() if _PROXY_ID.fullmatch(given) else secrets.token_hex(6))


@signals.task_prerun.connect
def _begin_task(sender: Any, task_id: str, **kwargs: object) -> None:
    request_id.set(f"{sender.name.rpartition('.')[2]}-{task_id[:8]}")


@signals.task_postrun.connect
def _end_task(**kwargs: object) -> None:
    request_id.set("")


@signals.setup_logging.connect
def _keep_our_handlers(**kwargs: object) -> None:
    """Celery sets up no logging of its own when this signal has a receiver."""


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
