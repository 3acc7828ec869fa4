"""Times every admin page with a thousand log rows and with a million, turn about in one process.

    python -m benchmarks.desk [--rows 1000 1000000] [--database mysql://…]

On MySQL it creates two databases beside the named one, and drops them afterwards. Otherwise it uses temporary
SQLite files. It exits with 1 if a page takes more than twice as long on the larger one.

A tenth of the rows are in one conversation, which the transcript pages show. A filter reads a conversation until it
has filled a page, so its cost follows that conversation's length, not the log's. The limit applies to filters on the
second longest; the lines marked * show them on the longest.
"""

import argparse
import os
import sys
import tempfile
import time
import uuid
from dataclasses import dataclass
from datetime import timedelta

import django

ROUNDS = 11
LIMIT = 2
LOG_ROWS_AN_AUDIT_ENTRY = 10


@dataclass
class Site:
    database: str
    client: object
    pages: dict[str, tuple[str, dict[str, str] | None]]  # an address, and what is posted to it
    longest: tuple[int, int]


def clock() -> float:
    """SQLite works inside this process, so its CPU time is the whole cost, whatever else the machine is doing."""
    return time.perf_counter() if os.environ["DATABASE_URL"] else time.process_time()


def use(database: str) -> None:
    from django.db import connection

    connection.close()
    connection.settings_dict["NAME"] = database


def build(database: str, rows: int) -> Site:
    from django.db import connection, models
    from django.test import Client

    from aifriends.players.models import Player
    from aifriends.support import statistics, synthetic
    from aifriends.support.models import AuditEntry
    from chatlog.models import Conversation

    connection.settings_dict["TEST"]["NAME"] = database
    connection.creation.create_test_db(verbosity=0, autoclobber=True, serialize=False)
    start = clock()
    synthetic.generate(rows, 90)
    generated = clock()
    statistics.roll_up()
    print(f"{rows:,} log rows: generated in {generated - start:.1f} s, rolled up in {clock() - generated:.1f} s")

    client, staff = Client(SERVER_NAME="localhost"), Player.objects.create_superuser("benchmark", language="en")
    client.force_login(staff)
    by_size = list(Conversation.objects.annotate(size=models.Count("logs")).order_by("-size"))
    entries = (
        AuditEntry(staff_id=staff.pk, action="read", player_id=each.player_id, conversation_id=each.pk)
        for each in (by_size[n % len(by_size)] for n in range(rows // LOG_ROWS_AN_AUDIT_ENTRY))
    )
    models.QuerySet(AuditEntry).bulk_create(entries)
    return Site(database, client, pages(client, *by_size[:3]), (by_size[0].size, by_size[1].size))


def pages(client, longest, second, unopened) -> dict:
    from aifriends.privacy.models import Erasure
    from soulmates import memories

    chat, player = f"/admin/chatlog/conversation/{longest.pk}/", f"/admin/players/player/{longest.player_id}/"
    memories.remember(longest.memory_id, list(longest.logs.order_by("-pk")[:100])[::-1])
    ordinary = f"/admin/chatlog/conversation/{second.pk}/"
    for each in (chat, ordinary):
        client.post(each + "reason/", {"reason": "fault"})
    client.post(player + "queue-erasure/", {"reason": "privacy"})
    turns = list(longest.turns.order_by("pk"))
    middle = turns[len(turns) * 6 // 10]
    half = {"since": turns[0].created_at.date(), "until": middle.created_at.date() + timedelta(days=1)}
    lists = [
        "chatlog/conversation",
        "players/player",
        "soulmates/soulmate",
        "support/report",
        "support/erasurerequest",
        "support/auditentry",
        "staff",
    ]
    gets = {
        "dashboard": "/admin/",
        "dashboard, 90 days": "/admin/?days=90",
        **{f"list: {name}": f"/admin/{name}/" for name in lists},
        "audit trail of one player": f"/admin/support/auditentry/?player_id={longest.player_id}",
        "audit trail of a rare action": "/admin/support/auditentry/?action=queue_erasure",
        "player": player,
        "confirmation": player + "erase/",
        "receipt": f"/admin/receipts/{Erasure.objects.create(kind='player', stage='done').pk}/",
        "asking for a reason": f"/admin/chatlog/conversation/{unopened.pk}/",
        "transcript, newest": chat,
        "transcript, oldest": chat + "?after=0",
        "transcript, tracing in the middle": f"{chat}?turn={middle.pk}&trace={turns[0].pk}",
    }
    posts = {
        "search by id": ("/admin/search/", {"q": str(longest.player_id)}),
        "search by a common name": ("/admin/search/", {"q": "Synthetic"}),
        "search, no match": ("/admin/search/", {"q": str(uuid.uuid4())}),
        "transcript, absent date": (ordinary + "filter/", {"since": "2000-01-01", "until": "2000-01-01"}),
        "transcript, absent text": (ordinary + "filter/", {"text": "zebra"}),
        "transcript, common text": (chat + "filter/", {"text": "about"}),
        "transcript, by date *": (chat + "filter/", half),
        "transcript, absent text *": (chat + "filter/", {"text": "zebra"}),
    }
    return {name: (path, None) for name, path in gets.items()} | posts


def milliseconds(site: Site, name: str) -> float:
    path, form = site.pages[name]
    use(site.database)
    site.client.get("/admin/login/")  # opens the connection
    start = clock()
    response = site.client.post(path, form, follow=True) if form else site.client.get(path)
    assert response.status_code == 200, name
    return (clock() - start) * 1000


def compare(small: Site, large: Site) -> float:
    print(f"Rows in the two longest conversations: {small.longest} and {large.longest}")
    print(f"{'fastest of ' + str(ROUNDS) + ', ms':48}{'small':>8}{'large':>8}{'ratio':>8}")
    worst = 0.0
    for name in small.pages:
        rounds = [(milliseconds(small, name), milliseconds(large, name)) for _ in range(ROUNDS)]
        few, many = map(min, zip(*rounds, strict=True))
        print(f"{name:48}{few:8.1f}{many:8.1f}{many / few:8.2f}")
        worst = worst if name.endswith("*") else max(worst, many / few)
    return worst


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, nargs=2, default=[1000, 1_000_000])
    parser.add_argument("--database", default="")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(DJANGO_SETTINGS_MODULE="aifriends.settings", AIFRIENDS_DATA_DIR=folder, REDIS_URL="")
        os.environ.update(DATABASE_URL=arguments.database, ALLOWED_HOSTS="localhost", HTTPS="off", RATE_LIMITS="off")
        django.setup()
        from django.db import connection

        name = connection.settings_dict["NAME"]
        sites = [build(f"{name}_desk_{rows}", rows) for rows in arguments.rows]
        try:
            return int(compare(*sites) > LIMIT)
        finally:
            for site in sites:
                use(site.database)
                connection.creation.destroy_test_db(name, verbosity=0)


if __name__ == "__main__":
    sys.exit(main())
