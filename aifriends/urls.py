from csp.constants import UNSAFE_INLINE
from csp.decorators import csp_update
from django.contrib import admin
from django.urls import include, path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

from aifriends.metrics.views import metrics
from aifriends.serving.health import healthz

# Swagger UI sets style attributes.
api_docs = csp_update({"style-src": ["'self'", UNSAFE_INLINE]})(SpectacularSwaggerSplitView.as_view(url_name="schema"))

urlpatterns = [
    path("healthz", healthz),
    path("metrics", metrics),
    path("admin/", admin.site.urls),
    path("api/schema", SpectacularAPIView.as_view(), name="schema"),
    path("api/docs", api_docs, name="api-docs"),
    path("api/", include("aifriends.players.api")),
    path("api/", include("soulmates.api.urls")),
    path("account/", include("aifriends.players.urls")),
    path("", include("aifriends.privacy.urls")),
    path("", include("aifriends.support.urls")),
    path("", include("aifriends.landing")),
    path("", include("soulmates.pages.urls")),
]

handler400 = "aifriends.errors.bad_request"
handler404 = "aifriends.errors.not_found"
handler500 = "aifriends.errors.server_error"
