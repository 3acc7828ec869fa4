"""The facts on the privacy page, read from the live settings."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.utils.translation import gettext_lazy as _

from aifriends.privacy import cleanup
from chatmemory.conf import options
from chatmemory.masking import ALL, NEVER_STORED, Kind
from chatmemory.providers.endpoints import GEMINI, OPENAI
from soulmates.turns import offrecord

VENDORS = {"openai": ("OpenAI", OPENAI), "gemini": ("Google", GEMINI)}
IDENTIFIERS = {
    Kind.PHONE: _("phone numbers"),
    Kind.EMAIL: _("e-mail addresses"),
    Kind.REGISTRATION: _("resident registration numbers"),
    Kind.CARD: _("card numbers"),
    Kind.ACCOUNT: _("bank account numbers"),
}


@dataclass(frozen=True)
class Recipient:
    """Where a model runs. With neither field set, it is inside this program."""

    vendor: str = ""
    host: str = ""  # never the whole address, which may hold a password
    is_local: bool = False


def recipient(provider: str, base_url: str) -> Recipient:
    if provider == "embedded":
        return Recipient()
    name, vendor = VENDORS[provider]
    endpoint = vendor.endpoint(base_url)
    return Recipient(name if endpoint.official else "", urlsplit(endpoint.url).hostname or "", endpoint.local)


def facts() -> dict[str, Any]:
    chat = options()
    embeds = chat.embedding_provider != "none"
    return {
        "memory_days": settings.CHAT_MEMORY_RETENTION_DAYS,
        "log_days": settings.CHAT_LOG_RETENTION_DAYS,
        "credential_days": settings.CREDENTIAL_DAYS,
        "off_record_minutes": offrecord.LIFETIME // 60,
        "cleanup_at": f"{cleanup.AT:%H:%M} ({settings.TIME_ZONE})",
        "long_term": chat.long_term,
        "chat_model": recipient(chat.provider, chat.base_url),
        "embedder": recipient(chat.embedding_provider, chat.embedding_base_url) if embeds else None,
        "masked": [IDENTIFIERS[kind] for kind in Kind if kind in ALL],
        "never_stored": [IDENTIFIERS[kind] for kind in Kind if kind in NEVER_STORED],
    }
