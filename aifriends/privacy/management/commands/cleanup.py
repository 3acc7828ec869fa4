from argparse import ArgumentParser, ArgumentTypeError
from contextlib import suppress
from datetime import date
from typing import Any

from django.core.management import BaseCommand, CommandError

from aifriends import startup
from aifriends.privacy import cleanup
from aifriends.privacy.sqlite import JournalInUse


def _date(text: str) -> date:
    with suppress(ValueError):
        if 2000 <= (day := date.fromisoformat(text)).year < 3000:
            return day
    raise ArgumentTypeError("give a date such as 2030-01-31, in the years 2000 to 2999")


class Command(BaseCommand):
    help = "Runs the nightly retention job now, and prints what it removed."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--dry-run", action="store_true", help="only count")
        parser.add_argument("--as-of", type=_date, metavar="DATE", help="moves the clock, for ChatMemory only")

    def handle(self, *args: Any, dry_run: bool, as_of: date | None, **options: Any) -> None:
        startup.ready_database(migrate=False)
        try:
            counts = cleanup.preview(as_of) if dry_run else cleanup.run(as_of)
        except JournalInUse as error:
            raise CommandError(str(error)) from None
        self.stdout.write("Would remove:" if dry_run else "Removed:")
        for name, count in counts.items():
            self.stdout.write(f"  {name}: {count:,}")
