from contextlib import chdir
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.core.management.commands import makemessages


class Command(makemessages.Command):
    help = "In a checkout, with GNU gettext: updates the Korean catalogue from the source, and compiles it."

    # A guessed translation is worse than a missing one, which a test reports.
    msgmerge_options = ["-q", "--backup=none", "--update", "--no-fuzzy-matching"]

    def handle(self, *args: Any, **options: Any) -> None:
        elsewhere = [".*", "tests", "benchmarks", "docs", "build", "dist", "venv"]
        fixed = {"locale": ["ko"], "no_location": True, "no_obsolete": True, "no_wrap": True}
        with chdir(settings.ASSETS_DIR):
            super().handle(**options | fixed | {"ignore_patterns": elsewhere})
        with chdir(Path(settings.LOCALE_PATHS[0]).parent):
            call_command("compilemessages", locale=["ko"], verbosity=0)
