"""Everything that an operator can set. docs/configuration.md describes each variable."""

from ipaddress import ip_network
from pathlib import Path
from zoneinfo import ZoneInfo

import platformdirs
from django.core.exceptions import ImproperlyConfigured

from aifriends.settings import reading as read
from aifriends.settings import storage
from chatmemory.conf import DEFAULT_ADVISORS

read.load_dotenv(Path(".env"))

_default_folder = platformdirs.user_data_dir("aifriends", appauthor=False)
DATA_DIR = read.parsed("AIFRIENDS_DATA_DIR", storage.private_folder, "a folder that you can write to", _default_folder)
DATABASES = {"default": storage.database(read.url("DATABASE_URL", "mysql", "sqlite"), DATA_DIR)}
REDIS_URL = read.url("REDIS_URL", "redis", "rediss", "unix")
CACHES = {"default": storage.cache(REDIS_URL), "local": storage.cache("")}

DEBUG = read.switch("DEBUG", False)
SECRET_KEY = read.text("SECRET_KEY") or storage.stored_secret_key(DATA_DIR)
ALLOWED_HOSTS = read.listed("ALLOWED_HOSTS", "localhost,127.0.0.1,[::1]")
HTTPS = read.switch("HTTPS", False)
TRUSTED_PROXIES = read.parsed(
    "TRUSTED_PROXIES",
    lambda value: [str(ip_network(item.strip())) for item in value.split(",") if item.strip()],
    "addresses or networks with commas between, such as 127.0.0.1,10.0.0.0/8",
)
TIME_ZONE = read.parsed("TIME_ZONE", lambda value: ZoneInfo(value).key, "a zone such as Asia/Seoul", "Asia/Seoul")
LOG_FORMAT = read.choice("LOG_FORMAT", "text", "json")

_provider = read.choice("LLM_PROVIDER", "embedded", "openai", "gemini")
CHATMEMORY = {
    "PROVIDER": _provider,
    "MODEL": read.text("LLM_MODEL"),
    "BASE_URL": read.url("LLM_BASE_URL", "http", "https"),
    "API_KEY": read.text("LLM_API_KEY"),
    "TIMEOUT": read.seconds("LLM_TIMEOUT", 240 if _provider == "embedded" else 60),
    "CONTEXT_TOKENS": read.number("LLM_CONTEXT_TOKENS", 0, least=0),
    "MAX_MESSAGES": read.number("CHAT_MEMORY_MAX_MESSAGES", 20, least=2, most=10_000),
    "LONG_TERM": read.switch("LONG_TERM_MEMORY", True),
    "RECALL_BUDGET_CHARS": read.number("RECALL_BUDGET_CHARS", 3000, least=0, most=1_000_000),
    "EMBEDDING_PROVIDER": read.choice("EMBEDDING_PROVIDER", "embedded", "openai", "gemini", "none"),
    "EMBEDDING_MODEL": read.text("EMBEDDING_MODEL"),
    "EMBEDDING_BASE_URL": read.url("EMBEDDING_BASE_URL", "http", "https"),
    "EMBEDDING_API_KEY": read.text("EMBEDDING_API_KEY"),
    "BLOCKED_WORDS": read.listed("BLOCKED_WORDS"),
    "ADVISORS": [*DEFAULT_ADVISORS, *read.listed("EXTRA_ADVISORS")],
}

PROMPTS_DIR = Path(read.text("PROMPTS_DIR")).expanduser().resolve() if read.text("PROMPTS_DIR") else None
if PROMPTS_DIR and not PROMPTS_DIR.is_dir():
    raise ImproperlyConfigured("PROMPTS_DIR must be a folder that exists")
PROMPT_VERSION = read.text("PROMPT_VERSION", "v1")

CHAT_MEMORY_RETENTION_DAYS = read.number("CHAT_MEMORY_RETENTION_DAYS", 30, least=1, most=36_500)
CHAT_LOG_RETENTION_DAYS = (
    read.number("CHAT_LOG_RETENTION_DAYS", 1, least=1, most=36_500) if read.text("CHAT_LOG_RETENTION_DAYS") else None
)

HELPLINES = {"ko": read.text("HELPLINE_KO", "109"), "en": read.text("HELPLINE_EN", "988")}
RATE_LIMITS = read.switch("RATE_LIMITS", True)
METRICS_TOKEN = read.text("METRICS_TOKEN")
