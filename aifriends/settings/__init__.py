"""Django's settings. What an operator can change is in `operator`."""

from importlib.metadata import version
from pathlib import Path

from csp.constants import NONE, SELF

from aifriends.settings.operator import *  # noqa: F403
from aifriends.settings.operator import HTTPS, LOG_FORMAT

# A wheel holds templates/ and prompts/ inside the package, a checkout beside it.
_package = Path(__file__).resolve().parent.parent
ASSETS_DIR = _package if (_package / "prompts").is_dir() else _package.parent
BUILT_IN_PROMPTS_DIR = ASSETS_DIR / "prompts"

INSTALLED_APPS = [
    "aifriends",
    "aifriends.limits",
    "aifriends.players",
    "aifriends.privacy",
    "aifriends.support",
    "soulmates",
    "chatlog",
    "chatmemory",
    "aifriends.support.apps.DeskAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "aifriends.limits.hosts.HostMiddleware",
    "django.middleware.security.SecurityMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "aifriends.players.middleware.visit_middleware",
    "aifriends.players.middleware.VanishedPlayerMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "aifriends.limits.throttling.PageLimitsMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
ROOT_URLCONF = "aifriends.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.template.context_processors.i18n",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
STATIC_URL = "/static/"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

LANGUAGE_CODE = "ko"
LANGUAGES = [("ko", "한국어"), ("en", "English")]
LOCALE_PATHS = [_package / "locale"]
USE_TZ = True

AUTH_USER_MODEL = "players.Player"
CREDENTIAL_DAYS = 400  # from the last visit; browsers keep no cookie longer
SESSION_ENGINE = "aifriends.players.sessions"
SESSION_COOKIE_AGE = LANGUAGE_COOKIE_AGE = CREDENTIAL_DAYS * 24 * 3600
MESSAGE_STORAGE = "django.contrib.messages.storage.cookie.CookieStorage"
LOGIN_URL = "/"
LOGIN_REDIRECT_URL = "soulmate-list"
AUTHENTICATION_BACKENDS = ["aifriends.players.backends.ThrottledBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword", "UserAttributeSimilarity")
]
PASSWORD_RESET_TIMEOUT = 3600

SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = HTTPS
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = HTTPS
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if HTTPS else 0
SECURE_REDIRECT_EXEMPT = [r"^healthz$", r"^metrics$"]
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "img-src": [SELF, "data:", "blob:"],
        "object-src": [NONE],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
    }
}

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "aifriends.players.authentication.BearerAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_THROTTLE_CLASSES": ["aifriends.limits.throttling.Throttle"],
    "DEFAULT_PARSER_CLASSES": ["aifriends.api.envelope.BoundedJSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["aifriends.api.envelope.EnvelopeRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "aifriends.api.envelope.AlwaysJSON",
    "DEFAULT_SCHEMA_CLASS": "aifriends.api.schema.EnvelopeSchema",
    "DEFAULT_METADATA_CLASS": None,
    "EXCEPTION_HANDLER": "aifriends.api.envelope.handle_exception",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "AI Friends",
    "DESCRIPTION": "Start with POST /api/players/guest, and send its token as `Authorization: Bearer TOKEN`.",
    "VERSION": version("aifriends"),
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_AUTHENTICATION": [],
    "COMPONENT_SPLIT_REQUEST": True,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"validatorUrl": None},
}

# The game may not import the site, so it finds the one path of erasure here.
ERASE_CONVERSATION = "aifriends.privacy.erasure.erase_conversation"
# And chatmemory, which knows no players, finds their time zones here.
CHATMEMORY_TIME_ZONE_OF = "soulmates.memories.time_zone_of"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"private": {"()": "aifriends.logs.PrivateFormatter", "as_json": LOG_FORMAT == "json"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "private"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        **{name: {"level": "INFO"} for name in ("aifriends", "soulmates", "chatmemory")},
        # Django's warnings quote paths and headers; the access log has the same requests without them.
        "django": {"handlers": [], "level": "ERROR"},
    },
}
