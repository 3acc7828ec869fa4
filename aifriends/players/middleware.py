import time
from collections.abc import Callable
from contextlib import suppress

from django.conf import settings
from django.contrib.sessions.backends.base import SessionBase, UpdateError
from django.db import IntegrityError
from django.http import HttpRequest, HttpResponseBase, JsonResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.cache import patch_cache_control
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _

from aifriends.api.envelope import failure
from aifriends.players import services
from aifriends.players.models import Player

View = Callable[[HttpRequest], HttpResponseBase]


def visit_middleware(get_response: View) -> View:
    """Keeps a browser's session alive for as long as its player keeps coming, and private pages out of caches."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        timezone.deactivate()
        player = request.user if settings.SESSION_COOKIE_NAME in request.COOKIES else None
        if isinstance(player, Player):
            services.record_visit(player)
            request.LANGUAGE_CODE = player.language or request.LANGUAGE_CODE
        response = get_response(request)
        if isinstance(player, Player):
            _renew(request.session)
        if "Cache-Control" not in response:
            patch_cache_control(response, no_store=True)
        return response

    return middleware


def _renew(session: SessionBase) -> None:
    """Django would answer 400 if it failed to save: after an erasure in this very request, or on a full disk."""
    if session.session_key and time.time() - session.get("renewed", 0) > services.RENEW_EVERY.total_seconds():
        with suppress(UpdateError):
            session.save()
            session["renewed"] = int(time.time())


class VanishedPlayerMiddleware(MiddlewareMixin):
    """A write fails on its foreign key if its player was erased, or joined an account, while the request ran."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponseBase | None:
        player = request.user if isinstance(error, IntegrityError) else None
        if not isinstance(player, Player) or Player.objects.filter(pk=player.pk).exists():
            return None
        if not request.path.startswith("/api/"):
            return redirect("landing")
        answer = failure(401, "AUTHENTICATION_FAILED", _("The token is unknown, expired or revoked."))
        return JsonResponse(answer, status=401, headers={"WWW-Authenticate": "Bearer"})
