import time
from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase
from django.utils import timezone
from django.utils.cache import patch_cache_control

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
