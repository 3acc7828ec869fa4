from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from aifriends.metrics import sharing
from aifriends.metrics.backlog import Backlog


@never_cache
def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        raise Http404
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not constant_time_compare(token, settings.METRICS_TOKEN):
        advice = "Send METRICS_TOKEN as a bearer token.\n"
        return HttpResponse(advice, "text/plain", status=401, headers={"WWW-Authenticate": "Bearer"})
    content = generate_latest(sharing.of_this_server()) + generate_latest(Backlog())
    return HttpResponse(content, CONTENT_TYPE_PLAIN_0_0_4)
