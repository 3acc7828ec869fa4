"""The cast's portraits and colours, as files that a browser keeps."""

from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from soulmates.cast import CAST, EMOTIONS, portrait_svg

# Private, since the response may also renew the session's cookie.
kept_for_a_day = cache_control(private=True, max_age=24 * 3600)


@require_safe
@kept_for_a_day
def portrait(request: HttpRequest, slug: str, emotion: str) -> HttpResponse:
    if slug not in CAST or emotion not in EMOTIONS:
        raise Http404
    return HttpResponse(portrait_svg(slug, emotion), content_type="image/svg+xml")


@require_safe
@kept_for_a_day
def tones(request: HttpRequest) -> HttpResponse:
    """A stylesheet, since the content security policy allows no style attribute."""
    rules = (f".tone-{slug} {{ --tone: {character.accent}; }}\n" for slug, character in CAST.items())
    return HttpResponse("".join(rules), content_type="text/css")
