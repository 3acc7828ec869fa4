"""The product's settings, cut off from the developer's own environment, `.env` and data.

TEST_DATABASE_URL and TEST_REDIS_URL move the tests onto throwaway MySQL and Redis servers.
"""

import atexit
import contextlib
import os
import re
import shutil
import tempfile

OWN_VARIABLES = re.compile(
    r"(AIFRIENDS|LLM|EMBEDDING|CHAT|PROMPTS?|RECALL|HELPLINE|EMAIL|OPENAI|GEMINI|GOOGLE|METRICS|DAILY)_.*"
    r"|DATABASE_URL|REDIS_URL|SECRET_KEY|ALLOWED_HOSTS|TIME_ZONE|LONG_TERM_MEMORY|BLOCKED_WORDS|RATE_LIMITS"
    r"|DEBUG|HTTPS|TRUSTED_PROXIES|LOG_FORMAT|EXTRA_ADVISORS|SITE_URL"
)
for _name in filter(OWN_VARIABLES.fullmatch, list(os.environ)):
    del os.environ[_name]

_folder = tempfile.mkdtemp(prefix="aifriends-tests-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)
os.environ.update(
    AIFRIENDS_DATA_DIR=_folder,
    DATABASE_URL=os.environ.get("TEST_DATABASE_URL", ""),
    REDIS_URL=os.environ.get("TEST_REDIS_URL", ""),
    LLM_PROVIDER="openai",
    LLM_MODEL="fake",
    LLM_BASE_URL="http://127.0.0.1:9/v1",  # nothing listens there; the `model` fixture points it at the fake
    EMBEDDING_PROVIDER="none",
    RATE_LIMITS="off",
)
with contextlib.chdir(_folder):
    from aifriends.settings import *  # noqa: F403
    from aifriends.settings import DATABASES

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, since the server's threads each have a connection.
    DATABASES["default"]["TEST"] = {"NAME": os.path.join(_folder, "test.sqlite3")}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
