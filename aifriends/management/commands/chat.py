import asyncio
import logging
import re
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError
from django.utils import translation
from django.utils.translation import gettext as _
from rest_framework.exceptions import ValidationError

from aifriends import startup
from aifriends.players import services as players
from aifriends.players.models import Player
from aifriends.serving import health
from chatlog import reading
from chatmemory.providers import get_provider
from soulmates import services
from soulmates.api.fields import Text
from soulmates.api.serializers import MAX_MESSAGE_CHARS
from soulmates.cast import CAST
from soulmates.errors import GameError
from soulmates.models import Soulmate
from soulmates.turns import runner
from soulmates.turns.job import Earlier, Payload
from soulmates.turns.soulmate import MessageJob

USERNAME = "terminal:player"  # nobody can sign up with a colon
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")  # a reply is text, never a command to the terminal


class Command(BaseCommand):
    help = "Chats with a soulmate in the terminal. /exit leaves; the conversation goes on next time."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--character", choices=list(CAST), default=next(iter(CAST)))
        parser.add_argument("--language", choices=dict(settings.LANGUAGES), default=settings.LANGUAGE_CODE)

    def handle(self, *args: Any, character: str, language: str, **options: Any) -> None:
        startup.check_configuration()
        startup.ready_database(migrate=True)
        startup.ready_model(self.stdout)
        health.warm_up()
        logging.disable(logging.INFO)
        with translation.override(language), asyncio.Runner() as loop:
            soulmate = _soulmate(character, language)
            self._write(_("AI Friends is for adults. /exit leaves.") + "\n")
            for row in reading.page(soulmate.conversation_id, size=4)[0]:
                self._write(f"{soulmate.name + ':' if row.speaker == 'AI' else '>'} {row.message}\n")
            try:
                while (line := input("> ").strip()) != "/exit":
                    if line:
                        self._play(loop, soulmate, line)
            except (EOFError, KeyboardInterrupt):
                self._write("\n")
            loop.run(runner.drain())
            loop.run(get_provider().aclose())

    def _play(self, loop: asyncio.Runner, soulmate: Soulmate, line: str) -> None:
        try:
            text = Text(max_length=MAX_MESSAGE_CHARS).run_validation(line)
            job = MessageJob(services.find(Player.objects.get(pk=soulmate.player_id), soulmate.pk), text)
            loop.run(self._show(job, job.claim()))
        except ValidationError as error:
            self._write(f"! {' '.join(map(str, error.detail))}\n")
        except GameError as error:
            self._write(f"! {error.detail}\n")

    async def _show(self, job: MessageJob, earlier: Earlier | None) -> None:
        prefix = f"{job.soulmate.name}: "
        self._write(prefix)
        async for batch in runner.start(job, earlier).events():
            for name, data in batch:
                if name in ("delta", "reset"):
                    self._write(data.get("text", f"…\n{prefix}"))
                else:
                    self._write("".join(f"\n{line}" for line in _footer(data)) + "\n")

    def _write(self, text: str) -> None:
        self.stdout.write(_CONTROL.sub("", text), ending="")
        self.stdout.flush()


def _footer(result: Payload) -> list[str]:
    lines = [f"! {notice['text']}" for notice in result["notices"]]
    if "code" in result:
        return [f"! {result['message']}", *lines]
    score = f"  ♥ {result['affectionScore']} ({result['affectionDelta']:+d}) · {result['stage']}"
    return [*(f"  · {choice}" for choice in result["choices"]), score, *lines]


def _soulmate(slug: str, language: str) -> Soulmate:
    defaults = {"language": language}
    player, _new = Player.objects.update_or_create(
        username=USERNAME, defaults=defaults, create_defaults=defaults | {"password": "!"}
    )
    if not player.is_active:
        raise CommandError("The terminal's player is suspended or being erased.")
    players.record_visit(player)
    name = CAST[slug].voice(language).name
    return services.owned(player).filter(name=name).first() or services.create_from_cast(player, slug)
