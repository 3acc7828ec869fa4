"""Outgoing mail, which serves only to reset passwords."""

from email.utils import parseaddr
from urllib.parse import urlsplit

import environ

USUAL_PORTS = {"smtp": 25, "smtp+tls": 587, "smtp+ssl": 465}


def server(url: str) -> dict[str, object]:
    if not url:
        return {}
    config: dict[str, object] = environ.Env.email_url_config(url)
    parts = urlsplit(url)
    if parts.query or parts.path.strip("/"):
        raise ValueError
    return config | {"EMAIL_PORT": parts.port or USUAL_PORTS[parts.scheme], "EMAIL_TIMEOUT": 15}


def sender(value: str) -> str:
    name, _, domain = parseaddr(value)[1].partition("@")
    if not (name and domain and value.isprintable()):
        raise ValueError
    return value


def origin(url: str) -> str:
    parts = urlsplit(url)
    if parts.query or parts.path.strip("/") or parts.username:
        raise ValueError
    return url.rstrip("/")
