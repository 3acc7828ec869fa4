"""Where a vendor's API is reached, and with which key."""

import functools
import ipaddress
import os
from dataclasses import dataclass, field
from urllib.parse import urlsplit

import httpx2

from chatmemory.errors import KeyRejected

# Reading them takes 20 ms, and each sweep of background work has a client of its own.
certificates = functools.cache(httpx2.create_ssl_context)


@dataclass(frozen=True)
class Endpoint:
    url: str
    key: str = field(repr=False)
    official: bool = False  # the vendor's own address

    @property
    def local(self) -> bool:
        """On this machine, so no proxy may come between."""
        host = urlsplit(self.url).hostname or ""
        try:
            address = ipaddress.ip_address(host)
        except ValueError:
            return host == "localhost"
        return address.is_loopback or address.is_unspecified

    def require_key(self, setting: str = "LLM_API_KEY") -> None:
        if self.official and not self.key:
            raise KeyRejected(f"{urlsplit(self.url).hostname} needs an API key: set {setting}.")
        if not (self.key.isascii() and self.key.isprintable()):
            raise KeyRejected(f"The API key holds a character that no key has: check {setting}.")

    @property
    def sdk_key(self) -> str:
        """Given no key, an SDK would send the one in its environment variable to this address."""
        return self.key or "none"


@dataclass(frozen=True)
class Vendor:
    url: str
    key_variables: tuple[str, ...]

    def endpoint(self, base_url: str = "", api_key: str = "") -> Endpoint:
        """The vendor's usual key variables count only for the vendor's own address."""
        url = base_url.rstrip("/") or self.url
        official = urlsplit(url)[:2] == urlsplit(self.url)[:2]
        keys = [api_key, *(os.environ.get(name, "") for name in self.key_variables if official)]
        return Endpoint(url, next(filter(None, map(str.strip, keys)), ""), official)


OPENAI = Vendor("https://api.openai.com/v1", ("OPENAI_API_KEY",))
GEMINI = Vendor("https://generativelanguage.googleapis.com", ("GEMINI_API_KEY", "GOOGLE_API_KEY"))
