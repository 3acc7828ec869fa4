"""Describes the envelope and its errors in the OpenAPI schema."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from rest_framework import serializers

from soulmates.api.serializers import NoticeSerializer


class ErrorSerializer(serializers.Serializer[Any]):
    status = serializers.IntegerField()
    code = serializers.CharField()
    message = serializers.CharField()
    notices = NoticeSerializer(many=True, required=False)


def _envelope(key: str, schema: dict[str, Any]) -> dict[str, Any]:
    properties = {"success": {"type": "boolean"}, key: schema}
    return {"application/json": {"schema": {"type": "object", "required": list(properties), "properties": properties}}}


class EnvelopeSchema(AutoSchema):
    """Wraps each JSON success, unless its view sets `enveloped = False`, and adds the errors."""

    def get_operation(self, *args: Any, **kwargs: Any) -> dict[str, Any] | None:
        operation = super().get_operation(*args, **kwargs)
        if operation is None:
            return None
        responses = operation["responses"]
        if "204" in responses:  # spectacular's guess for a DELETE
            responses["200"] = {"description": ""}
            del responses["204"]
        for response in responses.values() if getattr(self.view, "enveloped", True) else ():
            content = response.setdefault("content", {"application/json": {"schema": {"nullable": True}}})
            if "application/json" in content:
                content |= _envelope("data", content["application/json"]["schema"])
        error = self.resolve_serializer(ErrorSerializer(), "response").ref
        responses["default"] = {"description": "An error.", "content": _envelope("error", error)}
        return operation


class BearerScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = "aifriends.players.authentication.BearerAuthentication"
    name = "bearerAuth"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}
