from typing import Any

from django.core.management import BaseCommand

from aifriends.celery import app
from aifriends.management.commands.worker import require_redis


class Command(BaseCommand):
    help = "Runs Celery beat, for a deployment with Redis. Run one."

    def handle(self, *args: Any, **options: Any) -> None:
        require_redis()
        app.start(["--quiet", "beat"])
