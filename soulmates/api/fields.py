import unicodedata
from typing import Any

from django.utils.translation import gettext_lazy as _
from rest_framework import serializers

from soulmates.formats.jsontext import has_piled_marks

ALWAYS_QUICK_CHARS = 4000  # to compose, whatever they are


class Text(serializers.CharField):
    """Trimmed and composed (NFC). Only a JSON string is text; NUL and lone surrogates are refused."""

    default_error_messages = {"max_length": _("That is too long. Please keep it to {max_length} characters.")}

    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str) or (len(data) > ALWAYS_QUICK_CHARS and has_piled_marks(data)):
            self.fail("invalid")
        return unicodedata.normalize("NFC", super().to_internal_value(data))


class Line(Text):
    """Text on one line, so that it can't pose as another line of a prompt."""

    def to_internal_value(self, data: Any) -> str:
        return " ".join(super().to_internal_value(data).splitlines())


class Id(serializers.IntegerField):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(min_value=0, max_value=2**63 - 1, **kwargs)


def validated(serializer: type[serializers.Serializer[Any]], data: Any, **options: Any) -> dict[str, Any]:
    checked = serializer(data=data, **options)
    checked.is_valid(raise_exception=True)
    return dict(checked.validated_data)
