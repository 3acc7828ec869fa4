"""The data folder, the secret key in it, and the connections to database and cache."""

import os
import re
import secrets
import stat
import tempfile
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import environ
import redis
from django.core.exceptions import ImproperlyConfigured

OWN_FILES = ("aifriends.sqlite3", "secret_key", "erased.ledger")
MYSQL_OPTIONS = ("ssl_mode", "unix_socket", "charset", "connect_timeout", "read_timeout", "write_timeout")


def private_folder(value: str) -> Path:
    folder = Path(value).expanduser().resolve()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with suppress(PermissionError):  # a mounted volume may belong to someone else
        if not _is_shared(folder):
            folder.chmod(0o700)
    if not os.access(folder, os.W_OK):
        raise PermissionError
    return folder


def _is_shared(folder: Path) -> bool:
    """Others may depend on such a folder's mode. The files in it are private all the same."""
    if folder.stat().st_mode & stat.S_ISVTX or folder == Path(os.path.expanduser("~")).resolve():
        return True
    return not all(entry.name.startswith(OWN_FILES) for entry in folder.iterdir())


def existing_folder(value: str) -> Path | None:
    if not value:
        return None
    folder = Path(value).expanduser().resolve()
    if not folder.is_dir():
        raise NotADirectoryError
    return folder


def stored_secret_key(folder: Path) -> str:
    path = folder / "secret_key"
    with suppress(OSError, UnicodeError):
        if not path.exists():
            # Linked into place whole, so that processes that start together all read the same key.
            with tempfile.NamedTemporaryFile("w", dir=folder) as draft, suppress(FileExistsError):
                draft.write(secrets.token_urlsafe(50))
                draft.flush()
                os.fsync(draft.fileno())
                os.link(draft.name, path)
        if key := path.read_text().strip():
            return key
    raise ImproperlyConfigured("SECRET_KEY must be set, since secret_key in AIFRIENDS_DATA_DIR is empty or unusable")


def database(url: str, folder: Path) -> dict[str, Any]:
    config = _mysql(url) if url.startswith("mysql") else _sqlite(url, folder)
    return config | {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}


def _mysql(url: str) -> dict[str, Any]:
    config: dict[str, Any] = environ.Env.db_url_config(url) if re.fullmatch("/[^/@]+", urlsplit(url).path) else {}
    if not config:
        raise ImproperlyConfigured("DATABASE_URL must end with the name of a database")
    # Hosted databases hand out addresses with `ssl-mode`.
    given = {name.replace("-", "_"): value for name, value in config.get("OPTIONS", {}).items()}
    if not given.keys() <= set(MYSQL_OPTIONS) or given.get("charset", "utf8mb4") != "utf8mb4":
        raise ImproperlyConfigured(f"DATABASE_URL takes only utf8mb4, and only the options {', '.join(MYSQL_OPTIONS)}")
    if not all(isinstance(value, int) == name.endswith("timeout") for name, value in given.items()):
        raise ImproperlyConfigured("DATABASE_URL takes whole seconds for its timeouts, and words for other options")
    if not find_spec("MySQLdb"):
        raise ImproperlyConfigured("DATABASE_URL names MySQL, which needs the mysql extra: uv sync --extra mysql")
    options = {"charset": "utf8mb4", "init_command": "SET sql_mode='STRICT_ALL_TABLES'", "connect_timeout": 5}
    return config | {"OPTIONS": options | given}


def _sqlite(url: str, folder: Path) -> dict[str, Any]:
    parts = urlsplit(url)
    path = Path(unquote(parts.path[1:])).absolute() if url else folder / "aifriends.sqlite3"
    is_file_name = path.name != ":memory:" and "\0" not in path.name and not os.path.isdir(path)
    if parts.netloc or parts.query or not is_file_name or not os.path.isdir(path.parent):
        raise ImproperlyConfigured("DATABASE_URL must name a file in a folder that exists: sqlite:////srv/chat.sqlite3")
    # secure_delete overwrites what is deleted, so that erased text doesn't linger in free pages.
    pragmas = "PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON"
    options = {"transaction_mode": "IMMEDIATE", "timeout": 30, "init_command": pragmas}
    return {"ENGINE": "aifriends.sqlite3", "NAME": str(path), "OPTIONS": options}


def cache(redis_url: str) -> dict[str, Any]:
    if not redis_url:
        return {"BACKEND": "django.core.cache.backends.locmem.LocMemCache", "OPTIONS": {"MAX_ENTRIES": 200_000}}
    _check_redis(redis_url)
    options = {"socket_connect_timeout": 1, "socket_timeout": 2}
    return {"BACKEND": "django.core.cache.backends.redis.RedisCache", "LOCATION": redis_url, "OPTIONS": options}


def _check_redis(url: str) -> None:
    # The client would take a mistyped number for database 0, and fail on a bad option only when it is first used.
    if not url.startswith("unix") and not re.fullmatch("/?[0-9]*", urlsplit(url).path):
        raise ImproperlyConfigured("REDIS_URL must end with the number of a database, such as /0")
    try:
        redis.ConnectionPool.from_url(url).make_connection()  # connects to nothing
    except (TypeError, ValueError, redis.RedisError):
        raise ImproperlyConfigured("REDIS_URL has an option that the Redis client doesn't take") from None
