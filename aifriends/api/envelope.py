"""How the API reads requests and wraps answers. Views meet this through DRF's settings."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from typing import IO, Any

from django.core.exceptions import PermissionDenied
from django.http import Http404
from django.utils.translation import gettext as _
from rest_framework import exceptions
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.parsers import JSONParser
from rest_framework.renderers import BaseRenderer, JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response

from soulmates.errors import STORAGE_ERRORS, StorageUnavailable

logger = logging.getLogger(__name__)


def failure(status: int, code: str, message: str) -> dict[str, Any]:
    return {"success": False, "error": {"status": status, "code": code, "message": message}}


class EnvelopeRenderer(JSONRenderer):
    def render(
        self, data: Any, accepted_media_type: str | None = None, renderer_context: Mapping[str, Any] | None = None
    ) -> bytes:
        failed = renderer_context is not None and renderer_context["response"].status_code >= 400
        return super().render({"success": False, "error": data} if failed else {"success": True, "data": data})


class AlwaysJSON(DefaultContentNegotiation):
    """A client that accepts only an event stream or an image still gets its errors as JSON."""

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        renderers = list(renderers)
        if len(renderers) == 1:
            return renderers[0], renderers[0].media_type
        return super().select_renderer(request, renderers, format_suffix)


class BoundedJSONParser(JSONParser):
    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        try:
            # JSON is UTF-8 whatever the header claims, and files saved on Windows start with a BOM.
            data = super().parse(stream, media_type, {"encoding": "utf-8-sig"})
        except RecursionError:
            raise exceptions.ParseError(_("The JSON is nested too deeply.")) from None
        if not isinstance(data, dict):
            raise exceptions.ParseError(_("The body must be a JSON object."))
        return data


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, STORAGE_ERRORS):
        logger.error("the database or Redis failed", exc_info=error)
        error = StorageUnavailable()
    elif isinstance(error, Http404):
        error = exceptions.NotFound()
    elif isinstance(error, PermissionDenied):
        error = exceptions.PermissionDenied()
    if not isinstance(error, exceptions.APIException):
        return None
    if isinstance(error, exceptions.ValidationError):
        fields = dict(_flatten(error.detail))
        message = " ".join(f"{name}: {problem}" if name else problem for name, problem in fields.items())
        return Response(failure(400, "INVALID_INPUT", message)["error"] | {"fields": fields}, status=400)
    headers = {"WWW-Authenticate": getattr(error, "auth_header", None), "Retry-After": getattr(error, "wait", None)}
    return Response(
        failure(error.status_code, error.default_code.upper(), str(error.detail))["error"],
        status=error.status_code,
        headers={name: str(value) for name, value in headers.items() if value},
    )


def _flatten(detail: Any, name: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(detail, dict):
        for key, inner in detail.items():
            yield from _flatten(inner, name or str(key))
    elif isinstance(detail, list):
        yield from _flatten(detail[0], name)
    else:
        yield name, str(detail).encode(errors="replace").decode()  # it may quote a lone surrogate
