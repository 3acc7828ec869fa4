"""The record of what was erased: a table, and a copy in a file that outlives the database.

Each line of the file is a digest and a time. A digest is the hash of an id, so it tells nothing to someone who
lacks a backup that holds the id.
"""

import hashlib
import os
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

from django.conf import settings
from django.db.models import QuerySet

from aifriends.privacy import batches
from aifriends.privacy.models import Tombstone
from chatlog.models import Conversation

Entry = tuple[str, datetime]


def path() -> Path:
    return Path(settings.DATA_DIR) / "erased.ledger"


def digest(kind: str, id: object) -> str:
    return hashlib.sha256(f"{kind}:{id}".encode()).hexdigest()[:32]


def bury(kind: str, ids: Iterable[object]) -> None:
    Tombstone.objects.bulk_create((Tombstone(digest=digest(kind, id)) for id in ids), batches.ROWS)


def bury_conversations(conversations: QuerySet[Conversation]) -> None:
    """Soulmates get tombstones of their own, since one that starts over outlives its conversation."""
    found = dict(conversations.values_list("pk", "soulmate"))
    bury("conversation", found)
    bury("soulmate", filter(None, found.values()))


def copy_new() -> None:
    while new := list(Tombstone.objects.filter(is_copied=False)[: batches.ROWS]):
        append((each.digest, each.erased_at) for each in new)
        Tombstone.objects.filter(pk__in=[each.pk for each in new]).update(is_copied=True)


def copy_missing() -> None:
    """Completes this machine's file, if it was lost or other machines did some of the erasing."""
    known = set(read(path())) if path().exists() else set()
    for page in batches.pages(Tombstone.objects.values("id", "digest", "erased_at"), "id", batches.ROWS):
        if missing := {(row["digest"], row["erased_at"]) for row in page} - known:
            append(missing)


def append(entries: Iterable[Entry]) -> None:
    # Each line starts with the break, so that a write cut off by a crash can't spoil the next one.
    lines = "".join(f"\n{digest} {at.isoformat(timespec='microseconds')}" for digest, at in entries)
    with path().open("ab") as file:
        file.write(lines.encode())
        file.flush()
        os.fsync(file.fileno())


def read(file: Path) -> list[Entry]:
    """Skips a line that was cut off, since its job wrote it again before going on."""
    with file.open(encoding="utf-8-sig", errors="replace") as lines:
        fields = (line.split() for line in lines)
        return [(each[0], datetime.fromisoformat(each[1])) for each in fields if list(map(len, each)) == [32, 32]]
