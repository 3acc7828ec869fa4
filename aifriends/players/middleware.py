import time
from collections.abc import Callable

from django.conf import settings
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
        if settings.SESSION_COOKIE_NAME in request.COOKIES and isinstance(request.user, Player):
            services.record_visit(request.user)
            request.LANGUAGE_CODE = request.user.language or request.LANGUAGE_CODE
            if time.time() - request.session.get("renewed", 0) > services.RENEW_EVERY.total_seconds():
                request.session["renewed"] = int(time.time())
        response = get_response(request)
        if "Cache-Control" not in response:
            patch_cache_control(response, no_store=True)
        return response

    return middleware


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
