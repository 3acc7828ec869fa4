from typing import Any

from django.contrib.auth.management.commands import createsuperuser
from django.utils import translation

from aifriends import startup


class Command(createsuperuser.Command):
    help = "Creates a staff account that may do everything at the support desk."
    requires_migrations_checks = False

    def handle(self, *args: Any, **options: Any) -> None:
        startup.ready_database(migrate=False)
        with translation.override("en"):  # Django translates only some of its prompts
            super().handle(*args, **options)
