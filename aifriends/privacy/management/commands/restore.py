from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from aifriends import startup
from aifriends.privacy.backups import archive, restoring


class Command(BaseCommand):
    help = "Loads a backup, less whatever has been erased since. Stop the servers and workers first."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--replace", action="store_true", help="overwrite a database that has players")
        parser.add_argument("--ledger", type=Path, action="append", default=[], help="a copy of erased.ledger")
        parser.add_argument("--without-ledger", action="store_true", help="it is lost: erased players come back")
        parser.add_argument("--new-key", action="store_true", help="the secret key is lost: browsers are signed out")

    def handle(self, *args: Any, file: Path, ledger: list[Path], **options: Any) -> None:
        try:
            header = archive.verify(file)
            if not options["new_key"]:
                restoring.require_same_key(header)
            startup.ready_database(migrate=True)
            erased = restoring.read_ledgers(ledger)
            if not options["without_ledger"]:
                restoring.require_its_ledger(header, erased)
            rows, left_out = restoring.restore(file, erased, replace=options["replace"])
        except archive.Refused as error:
            raise CommandError(f"{error} Nothing was restored.") from None
        self.stdout.write(f"Restored {rows:,} rows as of {header.made_at:%Y-%m-%d %H:%M} UTC.")
        self.stdout.write(f"Erased again: {left_out:,} players and conversations.")
