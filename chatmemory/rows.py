"""Single-table reads and writes by equality, for the dozen queries that every turn makes.

The ORM spends ten times longer building each of these statements than the database takes to run it. Here a
statement is built once. Fields still convert the values, so results are the ORM's. Use the ORM everywhere else.
"""

import functools
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models.base import ModelState

M = TypeVar("M", bound=models.Model)
Field = models.Field
Conversion = tuple[int, Callable[..., Any], Any]


def select(model: type[M], *, newest: str = "", limit: int = 0, lock: bool = False, **where: Any) -> list[M]:
    """`newest` names a field to sort by, highest first."""
    db = connections[DEFAULT_DB_ALIAS]
    condition, values = _where(db, model, where)
    sql, names, conversions = _select(db, model, condition, newest, limit, lock)
    with db.cursor() as cursor:
        try:
            cursor.execute(sql, values)
        except OverflowError:  # SQLite can't hold such a number, so no row has it
            return []
        found = [list(row) for row in cursor.fetchall()]
    for row in found:
        for position, convert, column in conversions:
            row[position] = convert(row[position], column, db)
    return [_instance(model, zip(names, row, strict=True)) for row in found]


def _instance(model: type[M], values: Iterable[tuple[str, Any]]) -> M:
    """As unpickling makes it, since a model's constructor costs more than the query."""
    instance, state = model.__new__(model), ModelState()
    state.adding, state.db = False, DEFAULT_DB_ALIAS
    vars(instance).update(values, _state=state)
    return instance


def first(model: type[M], *, newest: str = "", lock: bool = False, **where: Any) -> M | None:
    return next(iter(select(model, newest=newest, limit=1, lock=lock, **where)), None)


def insert(row: M) -> M:
    """For a model with an automatic id, which the row then has."""
    row.pk, row._state.adding, row._state.db = insert_all([row]), False, DEFAULT_DB_ALIAS
    return row


def insert_all(rows: Sequence[models.Model]) -> int:
    """Returns the new id if there is one row."""
    db = connections[DEFAULT_DB_ALIAS]
    sql, fields = _insert(db, type(rows[0]))
    values = [[field.get_db_prep_save(getattr(row, field.attname), db) for field in fields] for row in rows]
    with db.cursor() as cursor:
        if len(values) == 1:
            cursor.execute(sql, values[0])
        else:
            cursor.executemany(sql, values)
        return int(cursor.lastrowid or 0)


def update(model: type[models.Model], changes: Mapping[str, Any], **where: Any) -> int:
    """Returns the number of rows that matched."""
    db = connections[DEFAULT_DB_ALIAS]
    condition, values = _where(db, model, where)
    fields = [_field(model, name) for name in changes]
    settings = ", ".join(f"{_column(db, field)} = %s" for field in fields)
    new = [field.get_db_prep_save(value, db) for field, value in zip(fields, changes.values(), strict=True)]
    with db.cursor() as cursor:
        cursor.execute(f"UPDATE {_table(db, model)} SET {settings} WHERE {condition}", new + values)
        return int(cursor.rowcount)


def save(row: models.Model, fields: Collection[str], **where: Any) -> int:
    return update(type(row), {name: getattr(row, name) for name in fields}, pk=row.pk, **where)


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


def _where(db: BaseDatabaseWrapper, model: type[models.Model], where: Mapping[str, Any]) -> tuple[str, list[Any]]:
    pairs = [(_field(model, name), value) for name, value in where.items()]
    condition = " AND ".join(_column(db, field) + (" IS NULL" if value is None else " = %s") for field, value in pairs)
    return condition, [field.get_db_prep_value(value, db) for field, value in pairs if value is not None]


@functools.lru_cache(maxsize=1024)
def _select(
    db: BaseDatabaseWrapper, model: type[models.Model], condition: str, newest: str, limit: int, lock: bool
) -> tuple[str, list[str], list[Conversion]]:
    fields = model._meta.concrete_fields
    sql = f"SELECT {', '.join(_column(db, field) for field in fields)} FROM {_table(db, model)} WHERE {condition}"
    sql += f" ORDER BY {_column(db, _field(model, newest))} DESC" if newest else ""
    sql += f" LIMIT {limit:d}" if limit else ""
    sql += " FOR UPDATE" if lock and db.features.has_select_for_update else ""
    conversions = [
        (position, convert, column)
        for position, column in enumerate(field.get_col(model._meta.db_table) for field in fields)
        for convert in (*db.ops.get_db_converters(column), *column.get_db_converters(db))
    ]
    return sql, [field.attname for field in fields], conversions


@functools.lru_cache(maxsize=1024)
def _insert(db: BaseDatabaseWrapper, model: type[models.Model]) -> tuple[str, list["Field[Any, Any]"]]:
    fields = [field for field in model._meta.concrete_fields if not field.primary_key]
    columns, places = ", ".join(_column(db, field) for field in fields), ", ".join(["%s"] * len(fields))
    return f"INSERT INTO {_table(db, model)} ({columns}) VALUES ({places})", fields


def _field(model: type[models.Model], name: str) -> "Field[Any, Any]":
    field = model._meta.pk if name == "pk" else model._meta.get_field(name)
    assert isinstance(field, Field)
    return field


def _column(db: BaseDatabaseWrapper, field: "Field[Any, Any]") -> str:
    return db.ops.quote_name(str(field.column))


def _table(db: BaseDatabaseWrapper, model: type[models.Model]) -> str:
    return db.ops.quote_name(model._meta.db_table)
