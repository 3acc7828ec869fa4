from pathlib import Path
from typing import Any

from django.contrib.contenttypes.models import ContentType
from django.core.exceptions import ValidationError
from django.db import DatabaseError, connection, connections, transaction
from django.db.models import Max, Model

from aifriends.players.models import Player
from aifriends.privacy import batches, erasing, erasure, ledger, locks
from aifriends.privacy.backups import archive
from aifriends.privacy.backups.archive import Header, Refused
from aifriends.privacy.models import Erasure
from aifriends.support.models import RollupCursor
from chatlog.models import Conversation, Turn
from chatmemory.batches import refresh_statistics
from soulmates import services
from soulmates.models import Soulmate


def require_same_key(header: Header) -> None:
    if header.key != Header.now().key:
        raise Refused(
            "The backup was made with another secret key, and without it guests who play in a browser lose their "
            "soulmates. Set SECRET_KEY, or copy the old data folder's secret_key. If it is lost, add --new-key."
        )


def read_ledgers(copies: list[Path]) -> set[str]:
    try:
        return ledger.in_database().union(ledger.in_own_file(), *map(ledger.in_file, copies))
    except OSError as error:
        raise Refused(f"The ledger {error.filename} can't be read: {error.strerror}.") from None


def require_its_ledger(header: Header, erased: set[str]) -> None:
    if ledger.digest("backup", header.id) not in erased:
        raise Refused(
            "The ledger of erasures is missing or older than the backup, so erased players would come back. "
            "Name the newest erased.ledger with --ledger. If it is lost, add --without-ledger."
        )


def restore(path: Path, erased: set[str], *, replace: bool) -> tuple[int, int]:
    """All or nothing. Returns the rows loaded, and how many players and conversations were erased again."""
    with locks.exclusive("erasure", wait=True):
        with connection.constraint_checks_disabled(), transaction.atomic():
            if Player.objects.exists() and not replace:
                raise Refused("The database has players. To overwrite them, add --replace.")
            receipts, erased = list(Erasure.objects.all()), erased | ledger.in_database()
            rows = _load(path)
            Erasure.objects.bulk_create(receipts, batches.ROWS, ignore_conflicts=True)
            ledger.record(erased)
            left_out = _close_again(erased)
        refresh_statistics()
        ledger.copy_missing()
        erasing.sweep(at_night=True)
    return rows, left_out


def _load(path: Path) -> int:
    tables, count = archive.tables(), 0
    with connection.cursor() as cursor:
        for table in tables:
            cursor.execute(f"DELETE FROM {connection.ops.quote_name(table)}")  # MySQL can't roll back a TRUNCATE
    for table, rows in archive.read_pages(path):
        try:
            _insert(tables[table], rows)
        except (DatabaseError, ValidationError, LookupError, ValueError, TypeError) as error:
            # Not the error's text, which may quote a row.
            raise Refused(f"The database did not take a row of {table} ({type(error).__name__}).") from None
        count += len(rows)
    ContentType.objects.clear_cache()
    # A new database counts on from its highest id, which is behind the cursor if the newest turns were erased.
    last_turn = Turn.objects.aggregate(last=Max("pk"))["last"] or 0
    RollupCursor.objects.filter(turn_id__gt=last_turn).update(turn_id=last_turn)
    return count


def _insert(model: type[Model], rows: list[list[Any]]) -> None:
    """Past the model, whose defaults, automatic dates and guards would change or refuse the rows."""
    database, fields = connections["default"], model._meta.concrete_fields
    quote = database.ops.quote_name
    columns, slots = ", ".join(quote(str(field.column)) for field in fields), ", ".join(["%s"] * len(fields))
    values = [
        [field.get_db_prep_save(field.to_python(value), database) for field, value in zip(fields, row, strict=True)]
        for row in rows
    ]
    with database.cursor() as cursor:
        cursor.executemany(f"INSERT INTO {quote(model._meta.db_table)} ({columns}) VALUES ({slots})", values)


def _close_again(erased: set[str]) -> int:
    """In the restore's own transaction, so that nothing erased is ever open again."""

    def buried(kind: ledger.Kind, id: object) -> bool:
        return ledger.digest(kind, id) in erased

    players = list(Player.objects.values_list("pk", flat=True))
    gone = {pk for pk in players if buried("player", pk)}
    still_open = Conversation.objects.filter(is_erased=False)
    rows = list(still_open.values_list("pk", "player_id"))
    # A guest who has since signed in comes back as a guest, unless all that they brought along was erased.
    survivors = {owner for pk, owner in rows if not buried("conversation", pk)}
    gone |= {pk for pk in players if pk not in survivors and buried("merged", pk)}
    closing = [pk for pk, owner in rows if owner not in gone and buried("conversation", pk)]
    for pk in gone:
        erasure.close_player(Player(pk=pk))  # whatever their status was when the backup was made
    for pk in closing:
        soulmate = Soulmate.objects.filter(conversation_id=pk).first()
        if soulmate and not buried("soulmate", ledger.soulmate_key(soulmate.pk, soulmate.salt)):
            services.start_over(soulmate)
        else:
            erasure.erase_conversation(Conversation(pk=pk))
    return len(gone) + len(closing)
