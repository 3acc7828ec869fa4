import logging
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from aifriends import startup
from aifriends.celery import app
from aifriends.serving import secret_key


def require_redis() -> None:
    if not settings.REDIS_URL:
        raise CommandError("This needs REDIS_URL. Without Redis, `serve` runs the worker and beat itself.")


class Command(BaseCommand):
    help = "Runs a Celery worker, for a deployment with Redis."

    def handle(self, *args: Any, **options: Any) -> None:
        require_redis()
        startup.check_configuration()
        startup.ready_database(migrate=False)
        secret_key.compare()
        logging.captureWarnings(True)  # such as the one about running as root, which would break a JSON log
        app.worker_main(["--quiet", "worker", "--without-heartbeat", "--without-mingle", "--without-gossip"])
