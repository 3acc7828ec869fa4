"""The SQL of `rows`. Each statement is built once for a connection."""

import functools
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from django.db import models
from django.db.backends.base.base import BaseDatabaseWrapper as Database

if TYPE_CHECKING:
    Field = models.Field[Any, Any]

Model = type[models.Model]
Conversion = tuple[int, Callable[..., Any], Any]
Shape = tuple[tuple[str, bool], ...]  # of a condition: each lookup, and whether its value is None

COMPARISONS = {"": "=", "gt": ">", "lte": "<="}

_once = functools.lru_cache(maxsize=2048)


def where(db: Database, model: Model, lookups: Mapping[str, Any]) -> tuple[str, list[Any]]:
    """A condition and its parameters."""
    condition, fields = _condition(db, model, tuple((lookup, value is None) for lookup, value in lookups.items()))
    pairs = zip(fields, lookups.values(), strict=True)
    return condition, [field.get_db_prep_value(value, db) for field, value in pairs if value is not None]


@_once
def select(
    db: Database, model: Model, names: tuple[str, ...], condition: str, order: str, limit: int, lock: bool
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


@_once
def insert(db: Database, model: Model) -> tuple[str, list["Field"]]:
    fields = [field for field in model._meta.concrete_fields if not field.primary_key]
    columns, places = ", ".join(_column(db, field) for field in fields), ", ".join(["%s"] * len(fields))
    return f"INSERT INTO {_table(db, model)} ({columns}) VALUES ({places})", fields


@_once
def update(db: Database, model: Model, names: tuple[str, ...], condition: str) -> tuple[str, list["Field"]]:
    fields = [_field(model, name) for name in names]
    settings = ", ".join(f"{_column(db, field)} = %s" for field in fields)
    return f"UPDATE {_table(db, model)} SET {settings} WHERE {condition}", fields


def delete(db: Database, model: Model, condition: str) -> str:
    return f"DELETE FROM {_table(db, model)} WHERE {condition}"


@_once
def _condition(db: Database, model: Model, shape: Shape) -> tuple[str, list["Field"]]:
    tests, fields = [], []
    for lookup, is_none in shape:
        name, _, comparison = lookup.partition("__")
        fields.append(_field(model, name))
        tests.append(_column(db, fields[-1]) + (" IS NULL" if is_none else f" {COMPARISONS[comparison]} %s"))
    return " AND ".join(tests), fields


def _field(model: Model, name: str) -> "Field":
    field = model._meta.pk if name == "pk" else model._meta.get_field(name)
    assert isinstance(field, models.Field)
    return field


def _column(db: Database, field: "Field") -> str:
    return db.ops.quote_name(str(field.column))


def _table(db: Database, model: Model) -> str:
    return db.ops.quote_name(model._meta.db_table)
