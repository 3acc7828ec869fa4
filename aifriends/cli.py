import os
import sys
from importlib import import_module

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line


def main() -> None:
    os.umask(0o077)  # the database and its journal are private to their owner
    os.environ["DJANGO_SETTINGS_MODULE"] = "aifriends.settings"
    # Searches are small, so a pool of BLAS threads would only spin against the server's own.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        import_module("aifriends.settings")
    except ImproperlyConfigured as error:
        sys.exit(f"aifriends: {error}")
    execute_from_command_line(["aifriends", *sys.argv[1:]])
