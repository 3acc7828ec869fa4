"""Rewrites of JSON schemas, for servers that accept only some keywords."""

from collections.abc import Callable
from typing import Any

Schema = dict[str, Any]

STRING_LIMITS = ("minLength", "maxLength", "pattern")


def rewritten(schema: Schema, change: Callable[[Schema], Schema]) -> Schema:
    """A copy with `change` applied to every subschema, innermost first. Property names are never taken for keywords."""
    copy = dict(schema)
    for keyword, value in schema.items():
        if keyword in ("properties", "$defs"):
            copy[keyword] = {name: rewritten(part, change) for name, part in value.items()}
        elif keyword in ("anyOf", "oneOf", "allOf", "prefixItems"):
            copy[keyword] = [rewritten(part, change) for part in value]
        elif keyword == "items":
            copy[keyword] = rewritten(value, change)
    return change(copy)


def without_string_limits(schema: Schema) -> Schema:
    return rewritten(schema, lambda part: {key: value for key, value in part.items() if key not in STRING_LIMITS})
