"""Errors that no view answered: the envelope under /api/, a page elsewhere."""

import sys

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.translation import gettext as _
from django.views import defaults

from aifriends.api.envelope import failure
from soulmates.errors import STORAGE_ERRORS, InternalError, StorageUnavailable


def _for_program(request: HttpRequest, status: int, code: str, message: str) -> HttpResponse | None:
    return JsonResponse(failure(status, code, message), status=status) if request.path.startswith("/api/") else None


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    message = _("The request is malformed, or names a host that is not in ALLOWED_HOSTS.")
    return _for_program(request, 400, "BAD_REQUEST", message) or defaults.bad_request(request, exception)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    message = _("There is nothing at this address.")
    return _for_program(request, 404, "NOT_FOUND", message) or defaults.page_not_found(request, exception)


def server_error(request: HttpRequest) -> HttpResponse:
    error = StorageUnavailable() if isinstance(sys.exception(), STORAGE_ERRORS) else InternalError()
    response = _for_program(request, error.status_code, error.default_code, str(error.detail))
    response = response or defaults.server_error(request)
    response.status_code = error.status_code
    if error.wait:
        response["Retry-After"] = error.wait
    return response
