import logging
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.core.cache import cache
from django.core.management import BaseCommand, CommandError
from django.db import connection
from redis import RedisError

from aifriends import startup
from chatmemory.advisors.structured import StructuredAdvisor
from chatmemory.chat import ChatRequest
from chatmemory.client import ChatClient
from chatmemory.conf import options as chat_options
from chatmemory.embeddings import get_embedder
from chatmemory.errors import ModelError
from chatmemory.providers import get_provider
from soulmates.turns.reply import SoulmateReply


class Command(BaseCommand):
    help = "Checks settings, database, broker and prompts, and makes one real model call."

    def handle(self, *args: Any, **options: Any) -> None:
        logging.disable(logging.INFO)
        checks: dict[str, Callable[[], str]] = {
            "settings": lambda: f"data in {settings.DATA_DIR}",  # a bad value has already stopped the program
            "database": _database,
            "broker": _broker,
            "prompts": _prompts,
            "model": _model,
            "embedder": _embedder,
        }
        failed = []
        for name, check in checks.items():
            try:
                self.stdout.write(f"ok    {name}: {check()}")
            except CommandError as error:
                self.stdout.write(self.style.ERROR(f"FAIL  {name}: {error}"))
                failed.append(name)
        if failed:
            raise CommandError(f"Needs attention: {', '.join(failed)}")


def _database() -> str:
    pending = startup.migrations_are_pending()
    return connection.display_name + (", which `serve` or `migrate` will bring up to date" if pending else "")


def _broker() -> str:
    if not settings.REDIS_URL:
        return "none needed: `serve` runs the jobs itself"
    try:
        cache.set("doctor", True, 1)
    except RedisError as error:
        raise CommandError(f"{error} Start Redis, or check REDIS_URL.") from None
    return "Redis; run `worker` and `beat` beside `serve`"


def _prompts() -> str:
    startup.check_configuration()
    return f"version {settings.PROMPT_VERSION}"


def _model() -> str:
    provider = get_provider()
    request = ChatRequest(
        conversation_id="doctor", system="Answer briefly, in JSON.", text="Hello!", schema=SoulmateReply
    )
    try:
        provider.prepare()
        ChatClient(provider, [StructuredAdvisor()], chat_options().timeout).call_sync(request)
    except ModelError as error:
        raise startup.model_failure(error) from None
    return f"{provider.model} answered" + (f". {startup.DEMO_WARNING}" if provider.demo else "")


def _embedder() -> str:
    embedder = get_embedder()
    if embedder is None:
        return "none: recall goes by words alone"
    logging.disable(logging.WARNING)  # a failure would be told twice
    try:
        embedder.prepare()
    except ModelError as error:
        raise CommandError(
            f"{str(error).rstrip('.')}. Check the EMBEDDING_ settings, or set EMBEDDING_PROVIDER=none."
        ) from None
    return embedder.name
