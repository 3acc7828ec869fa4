"""Everything that an operator can set. docs/configuration.md describes each variable."""

import re
from ipaddress import ip_network
from pathlib import Path
from urllib.parse import urlsplit

import platformdirs
from django.core.exceptions import ImproperlyConfigured

from aifriends.settings import mail, storage
from aifriends.settings import reading as read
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
if not ALLOWED_HOSTS or not all(re.fullmatch(r"\*|[A-Za-z0-9.-]+|\[[0-9A-Fa-f:.]+\]", host) for host in ALLOWED_HOSTS):
    raise ImproperlyConfigured("ALLOWED_HOSTS must be host names with commas between, and no http:// or port")
HTTPS = read.switch("HTTPS", False)
TRUSTED_PROXIES = read.parsed(
    "TRUSTED_PROXIES",
    lambda value: [str(ip_network(item.strip())) for item in value.split(",") if item.strip()],
    "addresses or networks with commas between, such as 127.0.0.1,10.0.0.0/8",
    "127.0.0.1,::1" if HTTPS else "",  # HTTPS takes a proxy, and an untrusted one would be redirected for ever
)
TIME_ZONE = read.time_zone("TIME_ZONE", "Asia/Seoul")
LOG_FORMAT = read.choice("LOG_FORMAT", "text", "json")
METRICS_TOKEN = read.key("METRICS_TOKEN")

_provider = read.choice("LLM_PROVIDER", "embedded", "openai", "gemini")
_timeout = read.seconds("LLM_TIMEOUT", 240 if _provider == "embedded" else 60)
_site_advisors = (
    "aifriends.metrics.traffic.MetricsAdvisor",
    "aifriends.limits.saturation.QueueAdvisor",
    "aifriends.limits.daily.DailyCapAdvisor",
)
CHATMEMORY = {
    "PROVIDER": _provider,
    "MODEL": read.text("LLM_MODEL"),
    "BASE_URL": read.url("LLM_BASE_URL", "http", "https"),
    "API_KEY": read.key("LLM_API_KEY"),
    "TIMEOUT": _timeout,
    "CONTEXT_TOKENS": read.number("LLM_CONTEXT_TOKENS", 0, least=0),
    "MAX_MESSAGES": read.number("CHAT_MEMORY_MAX_MESSAGES", 20, least=2, most=10_000),
    "LONG_TERM": read.switch("LONG_TERM_MEMORY", True),
    "RECALL_BUDGET_CHARS": read.number("RECALL_BUDGET_CHARS", 3000, least=0, most=1_000_000),
    "EMBEDDING_PROVIDER": read.choice("EMBEDDING_PROVIDER", "embedded", "openai", "gemini", "none"),
    "EMBEDDING_MODEL": read.text("EMBEDDING_MODEL"),
    "EMBEDDING_BASE_URL": read.url("EMBEDDING_BASE_URL", "http", "https"),
    "EMBEDDING_API_KEY": read.key("EMBEDDING_API_KEY"),
    "BLOCKED_WORDS": read.listed("BLOCKED_WORDS"),
    "ADVISORS": [*DEFAULT_ADVISORS, *_site_advisors, *read.listed("EXTRA_ADVISORS")],
}

PROMPTS_DIR = read.parsed("PROMPTS_DIR", storage.existing_folder, "a folder that exists")
PROMPT_VERSION = read.matching("PROMPT_VERSION", r"[\w.-]{1,40}", "a short name such as v1", "v1")

CHAT_MEMORY_RETENTION_DAYS = read.number("CHAT_MEMORY_RETENTION_DAYS", 30, least=1, most=36_500)
CHAT_LOG_RETENTION_DAYS = read.optional_number("CHAT_LOG_RETENTION_DAYS", least=1, most=36_500)

HELPLINES = {"ko": read.text("HELPLINE_KO", "109"), "en": read.text("HELPLINE_EN", "988")}
RATE_LIMITS = read.switch("RATE_LIMITS", True)
# A cap that the operator has set holds even without rate limits.
DAILY_MODEL_CALLS = read.number("DAILY_MODEL_CALLS", 20_000 if RATE_LIMITS else 0, least=0)
LLM_CONCURRENCY = read.optional_number("LLM_CONCURRENCY", least=0, most=1_000_000)
LLM_QUEUE_SECONDS = read.seconds("LLM_QUEUE_SECONDS", _timeout / 2)
if _timeout <= LLM_QUEUE_SECONDS:
    raise ImproperlyConfigured("LLM_QUEUE_SECONDS must be less than LLM_TIMEOUT, which includes the wait")

EMAIL_URL = read.url("EMAIL_URL", *mail.USUAL_PORTS)
globals().update(read.parsed("EMAIL_URL", mail.server, "an address with nothing after the port"))
SITE_URL = read.url("SITE_URL", "https", "http") and read.parsed("SITE_URL", mail.origin, "an address with no path")
if EMAIL_URL and not SITE_URL:
    raise ImproperlyConfigured("EMAIL_URL needs SITE_URL, such as https://chat.example.com, for the links in its mail")
_sender = f"noreply@{urlsplit(SITE_URL).hostname or 'localhost'}"
DEFAULT_FROM_EMAIL = read.parsed("EMAIL_FROM", mail.sender, "an e-mail address", _sender)
