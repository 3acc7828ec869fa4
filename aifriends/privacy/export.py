"""Everything held about a player, less credentials, as one JSON document that is never in memory whole."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain
from typing import Any

from django.http import StreamingHttpResponse
from django.utils import timezone
from pydantic import TypeAdapter
from pydantic.alias_generators import to_camel

from aifriends.players.models import Player
from aifriends.privacy import batches, registry
from aifriends.privacy.batches import Row
from chatlog.models import Conversation

_json = TypeAdapter[Any](Any).dump_json
_camel = cache(to_camel)


def export_response(player: Player) -> StreamingHttpResponse:
    name = f"aifriends-{timezone.localdate()}.json"
    headers = {"Content-Disposition": f'attachment; filename="{name}"', "Cache-Control": "no-store"}
    return StreamingHttpResponse(document(player), content_type="application/json", headers=headers)


def document(player: Player) -> Iterator[bytes]:
    """The cache is read at once, so that its failure is an error and not a download that breaks off."""
    return _document(player, {holding.section: list(holding.export(player)) for holding in registry.IN_CACHE})


def _document(player: Player, cached: dict[str, list[list[Row]]]) -> Iterator[bytes]:
    yield b'{"exportedAt":' + _json(timezone.now())
    for profile in chain.from_iterable(registry.PROFILE.export(player)):
        yield b',\n"player":' + _row(profile)
    conversations = Conversation.objects.filter(player=player, is_erased=False).order_by("created_at")
    groups = list(batches.chunks(list(conversations.values_list("pk", flat=True)), batches.GROUP))
    for table in reversed(registry.OF_CONVERSATIONS):
        yield from _section(table.section, chain.from_iterable(map(table.export, groups)))
    for holding in registry.OF_PLAYERS:
        yield from _section(holding.section, cached.get(holding.section, holding.export(player)))
    yield b"}\n"


def _section(name: str, pages: Iterable[list[Row]]) -> Iterator[bytes]:
    if not name:
        return
    yield b",\n" + _json(name) + b":["
    separator = b"\n"
    for page in filter(None, pages):
        yield separator + b",\n".join(map(_row, page))
        separator = b",\n"
    yield b"]"


def _row(row: Row) -> bytes:
    return _json({_camel(name): value for name, value in row.items()})
