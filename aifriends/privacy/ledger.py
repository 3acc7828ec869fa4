"""The record of what was erased: a table, and a copy in a file that outlives the database.

Each line of the file is the hash of an id, which tells nothing to someone who doesn't already have the id.
"""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Literal
from uuid import UUID

from django.conf import settings
from django.db.models import QuerySet

from aifriends.privacy import batches
from aifriends.privacy.models import Tombstone
from chatlog.models import Conversation

# "merged" is a guest who signed in to an account. "backup" shows that a ledger is no older than that backup.
Kind = Literal["player", "merged", "conversation", "soulmate", "backup"]


def path() -> Path:
    return Path(settings.DATA_DIR, "erased.ledger")


def digest(kind: Kind, id: object) -> str:
    return hashlib.sha256(f"{kind}:{id}".encode()).hexdigest()[:32]


def bury(kind: Kind, ids: Iterable[object]) -> None:
    record(digest(kind, id) for id in ids)


def bury_conversations(conversations: QuerySet[Conversation]) -> None:
    """Soulmates get tombstones of their own, since one that starts over outlives its conversation."""
    found = list(conversations.values_list("pk", "soulmate", "soulmate__salt"))
    bury("conversation", (pk for pk, _, _ in found))
    bury("soulmate", (soulmate_key(id, salt) for _, id, salt in found if id))


def soulmate_key(id: int, salt: UUID) -> str:
    """Its id alone is not enough, since a database that was restored may hand out an erased one again."""
    return f"{id}:{salt}"


def record(digests: Iterable[str]) -> None:
    Tombstone.objects.bulk_create((Tombstone(digest=each) for each in digests), batches.ROWS, ignore_conflicts=True)


def in_database() -> set[str]:
    return set(Tombstone.objects.values_list("pk", flat=True))


def in_file(file: Path) -> set[str]:
    """Skips a line that a crash cut off, since its job wrote it again before going on."""
    return {word for word in file.read_text("utf-8-sig", errors="replace").split() if len(word) == 32}


def in_own_file() -> set[str]:
    return in_file(path()) if path().exists() else set()


def copy_new() -> None:
    while new := list(Tombstone.objects.filter(is_copied=False).values_list("pk", flat=True)[: batches.ROWS]):
        _append(new)
        Tombstone.objects.filter(pk__in=new).update(is_copied=True)


def copy_missing() -> None:
    """Completes this machine's file, if it was lost or other machines did some of the erasing."""
    copy_new()
    if missing := in_database() - in_own_file():
        _append(missing)


def _append(digests: Iterable[str]) -> None:
    with path().open("ab") as file:
        # The break comes first, so that a write that was cut off can't spoil the next one.
        file.write("".join(f"\n{each}" for each in digests).encode())
        file.flush()
        os.fsync(file.fileno())
