"""The data folder, the secret key in it, and the connections to database and cache."""

import os
import secrets
import tempfile
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import environ
from django.core.exceptions import ImproperlyConfigured


def private_folder(value: str) -> Path:
    folder = Path(value).expanduser().resolve()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with suppress(PermissionError):  # a mounted volume may belong to someone else
        folder.chmod(0o700)
    if not os.access(folder, os.W_OK):
        raise PermissionError
    return folder


def stored_secret_key(folder: Path) -> str:
    path = folder / "secret_key"
    if not path.exists():
        # Linked into place whole, so that processes that start together all read the same key.
        with tempfile.NamedTemporaryFile("w", dir=folder) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.fsync(draft.fileno())
            os.link(draft.name, path)
    return path.read_text().strip()


def database(url: str, folder: Path) -> dict[str, Any]:
    default = {"ENGINE": "django.db.backends.sqlite3", "NAME": str(folder / "aifriends.sqlite3")}
    config: dict[str, Any] = environ.Env.db_url_config(url) if url else default
    if config["NAME"] in ("", ":memory:"):
        raise ImproperlyConfigured("DATABASE_URL must end with the name of a database")
    if config["ENGINE"].endswith("mysql"):
        if not find_spec("MySQLdb"):
            raise ImproperlyConfigured("DATABASE_URL names MySQL, which needs the mysql extra: uv sync --extra mysql")
        options = {"charset": "utf8mb4", "init_command": "SET sql_mode='STRICT_ALL_TABLES'", "connect_timeout": 5}
    else:
        # secure_delete overwrites what is deleted, so that erased text doesn't linger in free pages.
        pragmas = "PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON"
        options = {"transaction_mode": "IMMEDIATE", "timeout": 30, "init_command": pragmas}
    return config | {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True, "OPTIONS": options | config.get("OPTIONS", {})}


def cache(redis_url: str) -> dict[str, Any]:
    if not redis_url:
        return {"BACKEND": "django.core.cache.backends.locmem.LocMemCache", "OPTIONS": {"MAX_ENTRIES": 200_000}}
    options = {"socket_connect_timeout": 1, "socket_timeout": 2}
    return {"BACKEND": "django.core.cache.backends.redis.RedisCache", "LOCATION": redis_url, "OPTIONS": options}
