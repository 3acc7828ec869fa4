from collections.abc import Mapping
from typing import Any, cast
from uuid import UUID

from django.contrib import admin
from django.core import signing
from django.core.exceptions import BadRequest
from django.forms import Form
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _

from aifriends.players.models import Player
from aifriends.support import audit
from aifriends.support.audit import Target
from chatlog.models import Conversation

TERM_COOKIE = "desk_term"


def page(request: HttpRequest, name: str, title: object, *, status: int = 200, **context: Any) -> HttpResponse:
    """A title never holds a name, since the browser's history keeps it."""
    context = admin.site.each_context(request) | {"title": title} | context
    return render(request, f"admin/desk/{name}.html", context, status=status)


def member(request: HttpRequest) -> Player:
    return cast(Player, request.user)


def cleaned(form_class: type[Form], data: Mapping[str, Any]) -> dict[str, Any]:
    form = form_class(data)
    if not form.is_valid():
        raise BadRequest(" ".join(f"{form[name].label}: {errors[0]}" for name, errors in form.errors.items()))
    return form.cleaned_data


def find_conversation(id: UUID) -> Conversation:
    conversation = Conversation.objects.filter(pk=id, is_erased=False).select_related("player", "soulmate").first()
    if conversation is None:
        raise Http404(_("There is no such conversation, or it has been erased."))
    return conversation


def find_player(id: UUID) -> Player:
    if (player := Player.objects.filter(pk=id).first()) is None:
        raise Http404(_("There is no such player, or they have been erased."))
    return player


def address(target: Target) -> str:
    if target.conversation:
        return reverse("admin:conversation", args=[target.conversation.pk])
    return reverse("admin:player", args=[target.player.pk])


def keep_term(request: HttpRequest, response: HttpResponse, term: str, path: str) -> HttpResponse:
    """A search term waits in a cookie for the page that shows its results.

    In a URL it would reach proxies' logs and the browser's history, and in the session it would outlive an erasure.
    """
    value = signing.dumps(term, salt=f"{TERM_COOKIE} {request.user.pk}", compress=True)
    options: dict[str, Any] = {"httponly": True, "samesite": "Strict", "secure": request.is_secure()}
    response.set_cookie(TERM_COOKIE, value, max_age=audit.REASON_LASTS, path=path, **options)
    return response


def kept_term(request: HttpRequest) -> str:
    value, salt = request.COOKIES.get(TERM_COOKIE, ""), f"{TERM_COOKIE} {request.user.pk}"
    try:
        return str(signing.loads(value, salt=salt, max_age=audit.REASON_LASTS))
    except signing.BadSignature:
        return ""
