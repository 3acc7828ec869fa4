import logging
import os
import signal
import socket
import sys
from argparse import ArgumentParser
from typing import Any

import uvicorn
from django.conf import settings
from django.core.management import BaseCommand, CommandError

from aifriends import startup
from aifriends.metrics import sharing
from aifriends.players.models import Player
from aifriends.serving import jobs, secret_key
from aifriends.serving.workers import Supervisor
from chatmemory.conf import options as chat_options


class Command(BaseCommand):
    help = "Migrates, readies the model, and serves pages, API and admin."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--workers", type=int, default=1, help="several need REDIS_URL and a model server")
        parser.add_argument("--no-migrate", action="store_true")

    def handle(self, *args: Any, host: str, port: int, workers: int, no_migrate: bool, **options: Any) -> None:
        _check_workers(workers)
        listener = _bind(host, port)
        startup.check_configuration()
        startup.ready_database(migrate=not no_migrate)
        secret_key.compare()
        startup.ready_model(self.stdout)
        config = uvicorn.Config(
            "aifriends.serving.workers:application",
            factory=True,
            workers=workers,
            lifespan="on",
            ws="none",
            backlog=4096,
            log_config=None,
            access_log=False,  # it would print query strings
            server_header=False,
            proxy_headers=bool(settings.TRUSTED_PROXIES),
            forwarded_allow_ips=settings.TRUSTED_PROXIES,
            timeout_keep_alive=75,  # longer than a proxy's, so that the proxy never reuses a closing connection
            timeout_worker_healthcheck=60,  # a busy machine is no reason to kill a worker with its turns
            timeout_graceful_shutdown=round(chat_options().timeout) + 10,
        )
        listener.listen(config.backlog)
        self._announce(host, listener.getsockname()[1])
        if workers > 1:
            with sharing.among_children():
                Supervisor(config, sockets=[listener]).run()
        else:
            _serve_alone(config, listener)

    def _announce(self, host: str, port: int) -> None:
        shown = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host, f"[{host}]" if ":" in host else host)
        self.stdout.write(self.style.SUCCESS(f"AI Friends is at http://{shown}:{port}/"))
        if not Player.objects.filter(is_staff=True).exists():
            command = startup.command_line("createsuperuser")
            self.stdout.write(f"To use the support desk at /admin/, create a staff account: {command}")
        self.stdout.flush()


def _check_workers(workers: int) -> None:
    if workers < 1:
        raise CommandError("--workers must be at least 1.")
    if workers > 1 and (not settings.REDIS_URL or chat_options().provider == "embedded"):
        raise CommandError(
            "Several workers need REDIS_URL and a model server of their own (LLM_PROVIDER=openai or gemini)."
        )


def _bind(host: str, port: int) -> socket.socket:
    """First of all, so that a taken port is reported before a long download."""
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # asyncio sets it only on sockets that it made
    if os.name == "posix":  # on Windows it would let two servers share a port
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((host, port))
    except (OSError, OverflowError) as error:
        raise CommandError(f"Can't listen on {host}:{port} ({error}). Choose another --port or --host.") from None
    return listener


def _serve_alone(config: uvicorn.Config, listener: socket.socket) -> None:
    if not settings.REDIS_URL:
        jobs.start_in_process()
    server = uvicorn.Server(config)
    # uvicorn raises the signal again once it has drained, which would turn a clean exit into a crash.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: setattr(server, "should_exit", True))
    server.run([listener])
    logging.shutdown()
    sys.stdout.flush()
    os._exit(0)  # a normal exit would wait for a background model call, which may take minutes
