"""Single-table reads and writes, for the two dozen statements that every turn makes, and those of its indexing.

The ORM spends ten times longer building each of these statements than the database takes to run it. Here a
statement is built once. Fields still convert the values, so results are the ORM's. Use the ORM everywhere else.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.models.base import ModelState

from chatmemory import statements

M = TypeVar("M", bound=models.Model)


def values(
    model: type[models.Model], *names: str, order: str = "", limit: int = 0, lock: bool = False, **where: Any
) -> Sequence[Sequence[Any]]:
    """Like `values_list`. `order` is spelled as for `order_by`, and a condition may end in `__gt` or `__lte`."""
    db = connections[DEFAULT_DB_ALIAS]
    condition, parameters = statements.where(db, model, where)
    sql, conversions = statements.select(db, model, names, condition, order, limit, lock)
    with db.cursor() as cursor:
        try:
            cursor.execute(sql, parameters)
        except OverflowError:  # SQLite can't hold such a number, so no row has it
            return []
        found: Sequence[Sequence[Any]] = cursor.fetchall()
    if not conversions:
        return found
    converted = [list(row) for row in found]
    for position, convert, column in conversions:
        for row in converted:
            row[position] = convert(row[position], column, db)
    return converted


def select(model: type[M], **query: Any) -> list[M]:
    """Takes the keywords of `values`."""
    names = [field.attname for field in model._meta.concrete_fields]
    return [_instance(model, zip(names, row, strict=True)) for row in values(model, *names, **query)]


def _instance(model: type[M], fields: Iterable[tuple[str, Any]]) -> M:
    """As unpickling makes it, since a model's constructor costs more than the query."""
    instance, state = model.__new__(model), ModelState()
    state.adding, state.db = False, DEFAULT_DB_ALIAS
    vars(instance).update(fields, _state=state)
    return instance


def first(model: type[M], **query: Any) -> M | None:
    return next(iter(select(model, limit=1, **query)), None)


def insert(row: M) -> M:
    """For a model with an automatic id, which the row then has."""
    row.pk, row._state.adding, row._state.db = insert_all([row]), False, DEFAULT_DB_ALIAS
    return row


def insert_all(rows: Sequence[models.Model]) -> int:
    """Returns the new id if there is one row."""
    db = connections[DEFAULT_DB_ALIAS]
    sql, fields = statements.insert(db, type(rows[0]))
    new = [[field.get_db_prep_save(getattr(row, field.attname), db) for field in fields] for row in rows]
    with db.cursor() as cursor:
        if len(new) == 1:
            cursor.execute(sql, new[0])
        else:
            cursor.executemany(sql, new)
        return int(cursor.lastrowid or 0)


def update(model: type[models.Model], changes: Mapping[str, Any], **where: Any) -> int:
    """Returns the number of rows that matched."""
    db = connections[DEFAULT_DB_ALIAS]
    condition, parameters = statements.where(db, model, where)
    sql, fields = statements.update(db, model, tuple(changes), condition)
    new = [field.get_db_prep_save(value, db) for field, value in zip(fields, changes.values(), strict=True)]
    with db.cursor() as cursor:
        cursor.execute(sql, new + parameters)
        return int(cursor.rowcount)


def save(row: models.Model, fields: Collection[str], **where: Any) -> int:
    return update(type(row), {name: getattr(row, name) for name in fields}, pk=row.pk, **where)


def delete(model: type[models.Model], **where: Any) -> None:
    """For a model that no other refers to."""
    db = connections[DEFAULT_DB_ALIAS]
    condition, parameters = statements.where(db, model, where)
    with db.cursor() as cursor:
        cursor.execute(statements.delete(db, model, condition), parameters)


@contextmanager
def unflushed() -> Iterator[None]:
    """On SQLite, commits inside don't wait for the disk. A power cut loses them, unless a later commit has."""
    db = connections[DEFAULT_DB_ALIAS]
    if db.vendor != "sqlite" or db.in_atomic_block:
        yield
        return
    db.ensure_connection()
    raw = db.connection
    (usual,) = raw.execute("PRAGMA synchronous").fetchone()
    raw.execute("PRAGMA synchronous=NORMAL")
    try:
        yield
    finally:
        if db.connection is raw:
            raw.execute(f"PRAGMA synchronous={usual}")
