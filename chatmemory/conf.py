"""The CHATMEMORY setting, and the objects that are built from it once per process."""

import functools
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from django.conf import settings
from django.core.signals import setting_changed
from django.dispatch import receiver

T = TypeVar("T")

DEFAULT_ADVISORS = (
    "chatmemory.advisors.guard.GuardAdvisor",
    "chatmemory.advisors.masking.MaskingAdvisor",
    "chatmemory.advisors.logging.LoggingAdvisor",
    "chatmemory.advisors.memory.MemoryAdvisor",
    "chatmemory.advisors.book.BookAdvisor",
    "chatmemory.advisors.recall.RecallAdvisor",
    "chatmemory.advisors.tools.ToolAdvisor",
    "chatmemory.advisors.retry.RetryAdvisor",
    "chatmemory.advisors.structured.StructuredAdvisor",
)


@dataclass(frozen=True)
class Options:
    """Each field is the lower-case form of a key of CHATMEMORY. An empty string means the provider's default."""

    provider: str = "embedded"
    model: str = ""
    base_url: str = ""
    api_key: str = ""
    timeout: float = 60
    context_tokens: int = 0
    max_messages: int = 20
    long_term: bool = True
    recall_budget_chars: int = 3000
    embedding_provider: str = "embedded"
    embedding_model: str = ""
    embedding_base_url: str = ""
    embedding_api_key: str = ""
    blocked_words: Sequence[str] = ()
    advisors: Sequence[str] = DEFAULT_ADVISORS
    database_threads: int = 8


_built: dict[Callable[[], Any], Any] = {}
_building = threading.RLock()


def configured(build: Callable[[], T]) -> Callable[[], T]:
    """Caches what `build` makes from settings, until a setting changes. Keep `build` quick: it holds a lock."""

    @functools.wraps(build)
    def get() -> T:
        if build not in _built:
            with _building:
                if build not in _built:
                    _built[build] = build()
        value: T = _built[build]
        return value

    return get


@configured
def options() -> Options:
    return Options(**{key.lower(): value for key, value in getattr(settings, "CHATMEMORY", {}).items()})


@receiver(setting_changed)
def _start_afresh(setting: str, **kwargs: object) -> None:
    if setting == "CHATMEMORY":
        _built.clear()
