"""Times export, erasure, backup, restore and the cleanup, and the longest that another player's write waits.

    python -m benchmarks.privacy [--messages 20000 200000] [--conversations 100000] [--database mysql://…]

It overwrites the database that it is given. Without one it uses a temporary SQLite file.
"""

import argparse
import io
import os
import random
import tempfile
import threading
import time
import uuid
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from datetime import timedelta
from multiprocessing import get_context
from pathlib import Path

import django
import psutil

BYSTANDER_MESSAGES = 20_000
WORDS = "오늘 회사에서 저녁 산책 고양이 영화 생각보다 괜찮았어 tomorrow weekend coffee sister really tired".split()  # noqa: SIM905


def measure(name: str, work: Callable[[], object]) -> None:
    from django.db import connection
    from django.utils import timezone

    from aifriends.players.models import Player

    process, stop = psutil.Process(), threading.Event()
    sizes, waits = [process.memory_info().rss], [0.0]

    def keep_writing() -> None:
        while not stop.wait(0.05):
            start = time.monotonic()
            Player.objects.filter(username="bystander").update(last_seen_at=timezone.now())
            waits.append(time.monotonic() - start)
            sizes.append(process.memory_info().rss)
        connection.close()

    (writer := threading.Thread(target=keep_writing)).start()
    start = time.monotonic()
    try:
        work()
    finally:
        seconds = time.monotonic() - start
        stop.set()
        writer.join()
    print(f"| {name} | {seconds:.1f} s | {max(waits):.2f} s | {(max(sizes) - sizes[0]) >> 20} MB |", flush=True)


def fill(username: str, conversations: int, messages: int, *, days_old: int = 0) -> uuid.UUID:
    """In another process, so that the memory it takes doesn't hide what the jobs take."""
    with ProcessPoolExecutor(1, get_context("spawn"), initializer=django.setup) as pool:
        return pool.submit(_fill, username, conversations, messages, days_old).result()


def _fill(username: str, conversations: int, messages: int, days_old: int) -> uuid.UUID:
    """A player whose conversations each have that many messages in log, memory and both indexes."""
    from django.db import connection, transaction
    from django.utils import timezone

    from aifriends.players.models import Player
    from chatlog.models import ChatLog, Conversation, Turn
    from chatmemory import models as memory

    def insert(sample: django.db.models.Model, names: list[str], rows: list[tuple[object, ...]]) -> None:
        fields = [sample._meta.get_field(name) for name in names]
        rest = [field for field in sample._meta.concrete_fields if field not in fields and not field.primary_key]
        same = tuple(field.get_db_prep_save(field.value_from_object(sample), connection) for field in rest)
        columns = [connection.ops.quote_name(field.column) for field in fields + rest]
        slots = ", ".join(["%s"] * len(columns))
        with connection.cursor() as cursor:
            statement = f"INSERT INTO {sample._meta.db_table} ({', '.join(columns)}) VALUES ({slots})"
            cursor.executemany(statement, [row + same for row in rows])

    at, player = timezone.now() - timedelta(days=days_old), Player.objects.create(username=username)
    ids = [uuid.uuid4() for _ in range(conversations)]
    first = (Turn.objects.order_by("pk").values_list("pk", flat=True).last() or 0) + 1
    places = [(id, n) for id in ids for n in range(messages)]
    said = [(id, n, first + i // 2, " ".join(random.choices(WORDS, k=12))) for i, (id, n) in enumerate(places)]
    with transaction.atomic():
        insert(Conversation(player=player), ["id"], [(id.hex,) for id in ids])
        insert(memory.Conversation(last_active_at=at), ["id"], [(str(id),) for id in ids])
        turns = [(turn, id.hex) for id, _, turn, _ in said[::2]]
        insert(Turn(outcome="ok", created_at=at), ["id", "conversation"], turns)
        log = [(id.hex, turn, text) for id, _, turn, text in said]
        insert(ChatLog(speaker="USER"), ["conversation", "turn", "message"], log)
        stored, place = [(str(id), n + 1, turn, text) for id, n, turn, text in said], ["conversation", "sequence"]
        insert(memory.StoredMessage(role="user", said_at=at), [*place, "turn_id", "content"], stored)
        insert(memory.MessageWords(traits=bytes(40), terms=bytes(120)), place, [row[:2] for row in stored])
        insert(memory.MessageVector(space=1, vector=random.randbytes(384)), place, [row[:2] for row in stored])
    return player.pk


def command(*arguments: str, **options: object) -> None:
    from django.core.management import call_command

    call_command(*arguments, stdout=io.StringIO(), **options)


def one_player(name: str, player_id: uuid.UUID, backup: Path | None) -> None:
    from django.core.cache import cache

    from aifriends.players.models import Player
    from aifriends.privacy import erasure, export, tasks

    player = Player.objects.get(pk=player_id)
    measure(f"export, {name}", lambda: sum(map(len, export.document(player))))
    if backup:
        measure(f"backup, {name}", lambda: command("backup", str(backup)))
        start = time.monotonic()
        command("restore", str(backup), "--replace")
        print(f"| restore, {name} | {time.monotonic() - start:.1f} s | | |", flush=True)
    cache.clear()
    measure(f"erasure, {name}", lambda: (erasure.erase_player(player), tasks.erase_due()))
    assert not Player.objects.filter(pk=player_id).exists()


def lose_guests(count: int) -> None:
    from django.db import transaction
    from django.utils import timezone

    from aifriends.players.models import Player
    from aifriends.players.services import create_guest
    from soulmates.cast import CAST
    from soulmates.services import create_from_cast

    with transaction.atomic():
        for _ in range(count):
            create_from_cast(create_guest(language="en"), next(iter(CAST)))
    Player.objects.filter(is_guest=True).update(last_seen_at=timezone.now() - timedelta(days=500))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--messages", type=int, nargs="*", default=[20_000, 200_000])
    parser.add_argument("--conversations", type=int, default=100_000)
    parser.add_argument("--database", default="")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(DJANGO_SETTINGS_MODULE="aifriends.settings", AIFRIENDS_DATA_DIR=folder)
        os.environ.update(DATABASE_URL=arguments.database, REDIS_URL="", EMBEDDING_PROVIDER="none")
        django.setup()
        command("migrate")
        command("flush", interactive=False)
        fill("bystander", 1, BYSTANDER_MESSAGES)
        print("| job | time | longest wait of another writer | added memory |\n|---|---|---|---|")
        for count in arguments.messages:
            one_player(f"{count:,} messages", fill("long", 1, count), Path(folder, "backup.gz"))
        if count := arguments.conversations:
            one_player(f"{count // 10:,} conversations", fill("many", count // 10, 2), None)
            fill("idle", count, 4, days_old=40)
            fill("idle and long", 1, count, days_old=40)
            measure(f"cleanup, memory of {count:,} conversations", lambda: command("cleanup"))
            lose_guests(count // 100)
            measure(f"cleanup, {count // 100:,} lost guests", lambda: command("cleanup"))
            django.conf.settings.CHAT_LOG_RETENTION_DAYS = 35
            measure(f"cleanup, log of {count:,} conversations", lambda: command("cleanup"))


if __name__ == "__main__":
    main()
