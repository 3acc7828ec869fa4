import os
import sys
from importlib import import_module

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import CommandError, execute_from_command_line
from django.db import DatabaseError

# Django's own commands that need the tables, and would first print, prompt or hide the cause.
NEED_TABLES = {"changepassword", "dumpdata", "flush", "loaddata", "remove_stale_contenttypes"}


def main() -> None:
    os.umask(0o077)  # the database and its journal are private to their owner
    os.environ["DJANGO_SETTINGS_MODULE"] = "aifriends.settings"
    # Searches are small, so a pool of BLAS threads would only spin against the server's own.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        import_module("aifriends.settings")
    except ImproperlyConfigured as error:
        sys.exit(f"aifriends: {error}")
    _run(sys.argv[1:])


def _run(arguments: list[str]) -> None:
    command = arguments[0] if arguments else ""
    if command in NEED_TABLES and not {"-h", "--help"} & set(arguments):
        _exit_unless_ready(command)
    try:
        execute_from_command_line(["aifriends", *arguments])
    except DatabaseError:
        if "--traceback" not in arguments:
            _exit_unless_ready(command)
        raise


def _exit_unless_ready(command: str) -> None:
    django.setup()
    from aifriends import startup  # it imports models

    try:
        if command == "migrate":  # advice to migrate would hide why a migration failed
            startup.migrations_are_pending()
        else:
            startup.ready_database(migrate=False)
    except CommandError as error:
        sys.exit(f"CommandError: {error}")
