"""The kinds of place that hold something of a player's. Each can both show it and erase it."""

import base64
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar
from uuid import UUID

from django.core.cache import cache
from django.db.models import Model, QuerySet

from aifriends.limits import rates
from aifriends.players.models import Player
from aifriends.privacy import batches
from aifriends.privacy.batches import Row
from chatmemory import forgetting
from chatmemory.memory import ephemeral_memory
from soulmates import histories
from soulmates.turns import offrecord

Ids = Sequence[UUID]
Owner = TypeVar("Owner", Player, Ids)


class Holding(ABC, Generic[Owner]):
    """What is held about one player, or about some conversations."""

    section = ""  # its name in the export; without one it is only erased

    def export(self, owner: Owner) -> Iterator[list[Row]]:
        return iter(())

    @abstractmethod
    def erase(self, owner: Owner) -> Iterator[object]:
        """Pauses after each short step, and is safe to start again."""


@dataclass
class ConversationTable(Holding[Ids]):
    model: type[Model]
    section: str = ""
    link: str = "conversation_id"
    order: str = "id"
    page_size: int = 1000
    omit: tuple[str, ...] = ()

    def rows(self, ids: Ids) -> QuerySet[Any]:
        return self.model._default_manager.filter(**{f"{self.link}__in": ids})

    def export(self, owner: Ids) -> Iterator[list[Row]]:
        return self._read(owner, _columns(self.model, self.omit), self.page_size)

    def erase(self, owner: Ids) -> Iterator[object]:
        """Moves along the index, or for each batch MySQL would wade through the rows that it has yet to purge."""
        for page in filter(None, self._read(owner, ["pk", self.order], batches.ROWS)):
            with batches.short_transaction(owner):
                self.model._default_manager.filter(pk__in=[row["pk"] for row in page]).only("pk").delete()
            yield None

    def _read(self, owner: Ids, columns: list[str], size: int) -> Iterator[list[Row]]:
        """Short conversations share a query, and a long one is read by itself."""
        rows = self.rows(owner).values(*columns)
        if len(owner) == 1:
            yield from batches.pages(rows, self.order, size)
        elif self.rows(owner)[: size + 1].count() <= size:
            yield list(rows.order_by(self.link, self.order))
        else:
            for half in batches.chunks(owner, (len(owner) + 1) // 2):
                yield from self._read(half, columns, size)


class Portraits(ConversationTable):
    def export(self, owner: Ids) -> Iterator[list[Row]]:
        for page in super().export(owner):
            yield [row | {"webp": base64.b64encode(row["webp"]).decode()} for row in page]


class MemoryRoots(ConversationTable):
    def erase(self, owner: Ids) -> Iterator[object]:
        """Also takes what a background task wrote meanwhile, and empties recall's and the embedder's caches."""
        with batches.short_transaction(owner):
            forgetting.erase([str(each) for each in owner])
        yield None


class MemoryBook(ConversationTable):
    def erase(self, owner: Ids) -> Iterator[object]:
        """Facts point at one another, so they go at once, with `MemoryRoots`."""
        return iter(())


class ImportProgress(Holding[Ids]):
    def erase(self, owner: Ids) -> Iterator[object]:
        cache.delete_many([histories.progress_key(each) for each in owner])
        yield None


@dataclass
class PlayerTable(Holding[Player]):
    model: type[Model]
    section: str = ""
    link: str = "player"
    omit: tuple[str, ...] = ()

    def rows(self, player: Player) -> QuerySet[Any]:
        return self.model._default_manager.filter(**{self.link: player.pk})

    def export(self, owner: Player) -> Iterator[list[Row]]:
        for page in batches.pages(self.rows(owner).values("pk", *_columns(self.model, self.omit)), "pk", 1000):
            yield [{name: value for name, value in row.items() if name != "pk"} for row in page]

    def erase(self, owner: Player) -> Iterator[object]:
        return batches.delete(self.rows(owner))


class AuditTrail(PlayerTable):
    def erase(self, owner: Player) -> Iterator[object]:
        """It holds ids only, and staff must not be able to cover their tracks by erasing a player."""
        return iter(())


class OffRecordChats(Holding[Player]):
    section = "offTheRecord"

    def export(self, owner: Player) -> Iterator[list[Row]]:
        memory = ephemeral_memory()
        for memory_id in offrecord.memory_ids(owner.pk):
            kept = memory.repository.last(memory_id, 2 * memory.max_messages + 10)
            conversation = {"conversation_id": memory_id.rpartition(":")[2]}
            yield [
                conversation | {"role": each.role, "content": each.content, "said_at": each.said_at} for each in kept
            ]

    def erase(self, owner: Player) -> Iterator[object]:
        offrecord.erase(owner.pk)
        yield None


class RateLimits(Holding[Player]):
    def erase(self, owner: Player) -> Iterator[object]:
        rates.forget(owner)
        yield None


def _columns(model: type[Model], omit: tuple[str, ...]) -> list[str]:
    """All but those named, so that a new field is exported without anyone remembering to."""
    return [field.attname for field in model._meta.concrete_fields if field.name not in omit]
