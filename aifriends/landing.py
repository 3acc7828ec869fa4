"""The way in: the landing page, the adult confirmation that makes a guest, and the language switch."""

from django.conf import settings
from django.contrib.auth import login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views import i18n
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from aifriends.limits import rates
from aifriends.players import services
from aifriends.players.api import TIME_ZONES, GuestSerializer
from aifriends.players.models import Player
from soulmates.cast import CAST
from soulmates.pages import overview
from soulmates.pages.views import meet


@require_safe
def landing(request: HttpRequest) -> HttpResponse:
    if request.user.is_authenticated:
        return redirect("soulmate-list")
    return render(request, "pages/landing.html", {"cast": list(overview.cast().values())})


@require_http_methods(["GET", "HEAD", "POST"])
def start(request: HttpRequest) -> HttpResponse:
    """Leads on to the character that `?with=` names, or else to the builder."""
    slug, errors = request.GET.get("with", ""), []
    if request.method == "POST":
        errors = [] if request.user.is_authenticated else _sign_in_as_guest(request)
        if not errors:
            return meet(request, slug) if slug in CAST else redirect("soulmate-new")
    context = {"member": overview.cast().get(slug), "errors": errors}
    return render(request, "pages/start.html", context, status=400 if errors else 200)


def _sign_in_as_guest(request: HttpRequest) -> list[str]:
    """Returns what is wrong with the form, if anything. A time zone that we don't know is not the player's fault."""
    zone = request.POST.get("time_zone", "")
    guest = GuestSerializer(data={"adult": "adult" in request.POST, "nickname": request.POST.get("nickname", "")})
    if not guest.is_valid():
        return [problem for problems in guest.errors.values() for problem in problems]
    rates.charge(request, "guest")
    nickname = guest.validated_data["nickname"]
    login(request, services.create_guest(nickname=nickname, time_zone=zone if zone in TIME_ZONES else ""))
    return []


@require_POST
def switch_language(request: HttpRequest) -> HttpResponse:
    if isinstance(request.user, Player) and (language := request.POST.get("language")) in dict(settings.LANGUAGES):
        Player.objects.filter(pk=request.user.pk).update(language=language)
    return i18n.set_language(request)


urlpatterns = [
    path("", landing, name="landing"),
    path("start/", start, name="start"),
    path("language/", switch_language, name="language"),
]
