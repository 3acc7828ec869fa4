from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from aifriends import startup
from aifriends.support import statistics, synthetic

MAX_ROWS = 20_000_000
MAX_DAYS = 3650


class Command(BaseCommand):
    help = "Fills the database with synthetic players, conversations and reports, for trying the support desk."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--rows", type=int, default=10_000, help="log rows to add (default: %(default)s)")
        parser.add_argument("--days", type=int, default=90, help="days to spread them over (default: %(default)s)")
        parser.add_argument("--force", action="store_true", help="add them even beside real players")

    def handle(self, *args: Any, rows: int, days: int, force: bool, **options: Any) -> None:
        if not 1 <= rows <= MAX_ROWS:
            raise CommandError(f"--rows must be from 1 to {MAX_ROWS:,}")
        if not 1 <= days <= MAX_DAYS:
            raise CommandError(f"--days must be from 1 to {MAX_DAYS:,}")
        startup.ready_database(migrate=False)
        if not force and synthetic.has_real_players():
            raise CommandError(
                "This database has real players, and synthetic turns would stay in its statistics for good. "
                "Set AIFRIENDS_DATA_DIR or DATABASE_URL to an empty one, or pass --force."
            )
        players = synthetic.generate(rows, days)
        statistics.roll_up()
        self.stdout.write(f"Added {rows:,} log rows for {players:,} players named {synthetic.PREFIX}…")
