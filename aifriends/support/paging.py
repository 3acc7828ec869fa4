"""Pages of a list that cost the same anywhere in any table: no offset, and no count."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from django.core import signing
from django.core.exceptions import BadRequest
from django.db.models import Model, QuerySet
from django.utils.translation import gettext as _

SIZE = 50

M = TypeVar("M", bound=Model)


@dataclass(frozen=True)
class Page(Generic[M]):
    rows: list[M]
    next: str  # the value of `after` that leads to the next page, if there is one


def page(rows: QuerySet[M], ordering: str, query: Mapping[str, Any]) -> Page[M]:
    """`ordering` names an indexed field, or "pk"; the primary key breaks ties."""
    field = ordering.removeprefix("-")
    sign, beyond, back = ("-", "lte", "gte") if ordering != field else ("", "gte", "lte")
    signer = signing.Signer(salt=f"page {rows.model._meta.label} {ordering}")
    if cursor := query.get("after"):
        try:
            value, pk = signer.unsign_object(cursor)
        except signing.BadSignature:
            raise BadRequest(_("This link is damaged. Start again from the first page.")) from None
        rows = rows.filter(**{f"{field}__{beyond}": value}).exclude(**{field: value, f"pk__{back}": pk})
    found = list(rows.order_by(*dict.fromkeys([ordering, f"{sign}pk"]))[: SIZE + 1])
    if len(found) <= SIZE:
        return Page(found, "")
    last = found[SIZE - 1]
    return Page(found[:SIZE], signer.sign_object([str(getattr(last, field)), str(last.pk)]))
