from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from aifriends import startup
from aifriends.privacy import ledger
from aifriends.privacy.backups.archive import Refused
from aifriends.privacy.backups.saving import save


class Command(BaseCommand):
    help = "Writes the whole database to one file, as it is at one moment. The server can keep running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        startup.ready_database(migrate=False)
        try:
            rows = save(file)
        except Refused as error:
            raise CommandError(str(error)) from None
        except OSError as error:
            raise CommandError(f"No backup was written to {file}: {error}") from None
        self.stdout.write(f"Wrote {rows:,} rows to {file}.")
        self.stdout.write(f"A restore also needs the secret key, and the newest {ledger.path()}.")
