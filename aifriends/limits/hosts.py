from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.middleware.common import CommonMiddleware

from aifriends.api.envelope import failure

PROBES = ("/healthz", "/metrics")  # asked for by IP address
ADVICE = "This server does not answer to that host name. Its operator can add the name to ALLOWED_HOSTS."


class HostMiddleware(CommonMiddleware):
    """Django's common middleware, except that probes may name any host and a refusal names the fix."""

    def process_request(self, request: HttpRequest) -> HttpResponse | None:  # type: ignore[override]
        if request.path in PROBES:
            return None
        try:
            return super().process_request(request)
        except DisallowedHost:
            if request.path.startswith("/api/"):
                return JsonResponse(failure(400, "UNKNOWN_HOST", ADVICE), status=400)
            return HttpResponse(ADVICE, status=400, content_type="text/plain")
