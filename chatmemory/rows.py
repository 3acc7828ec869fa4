"""Single-table reads and writes, for the two dozen statements that every turn makes, and those of its indexing.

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
Shape = tuple[tuple[str, bool], ...]  # of a condition: each lookup, and whether its value is None

COMPARISONS = {"": "=", "gt": ">", "lte": "<="}


def values(
    model: type[models.Model], *names: str, order: str = "", limit: int = 0, lock: bool = False, **where: Any
) -> Sequence[Sequence[Any]]:
    """Like `values_list`. `order` is spelled as for `order_by`, and a condition may end in `__gt` or `__lte`."""
    db = connections[DEFAULT_DB_ALIAS]
    condition, parameters = _where(db, model, where)
    sql, conversions = _select(db, model, names, condition, order, limit, lock)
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
    names = _names(model)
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
    sql, fields = _insert(db, type(rows[0]))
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
    condition, parameters = _where(db, model, where)
    sql, fields = _update(db, model, tuple(changes), condition)
    new = [field.get_db_prep_save(value, db) for field, value in zip(fields, changes.values(), strict=True)]
    with db.cursor() as cursor:
        cursor.execute(sql, new + parameters)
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
    condition, fields = _condition(db, model, tuple((lookup, value is None) for lookup, value in where.items()))
    pairs = zip(fields, where.values(), strict=True)
    return condition, [field.get_db_prep_value(value, db) for field, value in pairs if value is not None]


@functools.lru_cache(maxsize=1024)
def _condition(db: BaseDatabaseWrapper, model: type[models.Model], shape: Shape) -> tuple[str, list["Field[Any, Any]"]]:
    tests, fields = [], []
    for lookup, is_none in shape:
        name, _, comparison = lookup.partition("__")
        fields.append(_field(model, name))
        tests.append(_column(db, fields[-1]) + (" IS NULL" if is_none else f" {COMPARISONS[comparison]} %s"))
    return " AND ".join(tests), fields


@functools.cache
def _names(model: type[models.Model]) -> list[str]:
    return [field.attname for field in model._meta.concrete_fields]


@functools.lru_cache(maxsize=1024)
def _select(
    db: BaseDatabaseWrapper,
    model: type[models.Model],
    names: tuple[str, ...],
    condition: str,
    order: str,
    limit: int,
    lock: bool,
) -> tuple[str, list[Conversion]]:
    fields = [_field(model, name) for name in names]
    sql = f"SELECT {', '.join(_column(db, field) for field in fields)} FROM {_table(db, model)} WHERE {condition}"
    if order:
        sql += f" ORDER BY {_column(db, _field(model, order.lstrip('-')))}" + " DESC" * order.startswith("-")
    sql += f" LIMIT {limit:d}" if limit else ""
    sql += " FOR UPDATE" if lock and db.features.has_select_for_update else ""
    conversions = [
        (position, convert, column)
        for position, column in enumerate(field.get_col(model._meta.db_table) for field in fields)
        for convert in (*db.ops.get_db_converters(column), *column.get_db_converters(db))
    ]
    return sql, conversions


@functools.lru_cache(maxsize=1024)
def _update(
    db: BaseDatabaseWrapper, model: type[models.Model], names: tuple[str, ...], condition: str
) -> tuple[str, list["Field[Any, Any]"]]:
    fields = [_field(model, name) for name in names]
    settings = ", ".join(f"{_column(db, field)} = %s" for field in fields)
    return f"UPDATE {_table(db, model)} SET {settings} WHERE {condition}", fields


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
