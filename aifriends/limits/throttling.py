"""Applies the rate limits to every view: as a DRF throttle under /api/, and as middleware for pages."""

import re
from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request

from aifriends.limits.hosts import PROBES
from aifriends.limits.rates import RateLimited, charge

# For views that name no `throttle_scope`: matched against the method and the path.
SCOPES = {
    "upload": re.compile(r"(POST|PUT) .*/(import|portrait)"),
    "rebuild": re.compile(r"POST .*/restore"),
    "export": re.compile(r"\w+ .*/(export|card|schema)"),
    "report": re.compile(r"POST .*/reports?"),
}


def scope_of(request: HttpRequest) -> str:
    line = f"{request.method} {request.path.rstrip('/')}"
    usual = "read" if request.method in SAFE_METHODS else "change"
    return next((scope for scope, pattern in SCOPES.items() if pattern.fullmatch(line)), usual)


class Throttle:
    def allow_request(self, request: Request, view: object) -> bool:
        charge(request._request, getattr(view, "throttle_scope", "") or scope_of(request._request))
        return True


class PageLimitsMiddleware(MiddlewareMixin):
    def process_view(self, request: HttpRequest, view: Callable[..., Any], *arguments: object) -> HttpResponse | None:
        if request.path.startswith(("/api/", "/admin/", *PROBES)):
            return None
        try:
            charge(request, scope_of(request))
        except RateLimited as error:
            return self.process_exception(request, error)
        return None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, RateLimited):
            return None
        response = render(request, "account/wait.html", {"message": error.detail}, status=429)
        response["Retry-After"] = error.wait
        return response
