from tests.aifriends.limits.conftest import clock  # noqa: F401
