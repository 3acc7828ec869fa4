"""The player's pages. They only read: their scripts make changes through the API."""

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any, cast
from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import get_language
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_POST, require_safe

from chatmemory.conf import options
from chatmemory.providers import get_provider
from soulmates import memories, persona, relationship, services
from soulmates.api import quick
from soulmates.cast import CAST
from soulmates.errors import ConversationNotFound, SoulmateNotFound, TooManySoulmates
from soulmates.formats import cards, history, images, macros
from soulmates.models import MAX_NAME_CHARS, Soulmate
from soulmates.pages import chips, overview
from soulmates.pages.curve import affection_curve
from soulmates.turns.soulmate import opener_is_due

if TYPE_CHECKING:
    from aifriends.players.models import Player

Context = dict[str, Any]


def page(template: str, tab: str = "list") -> Callable[[Callable[..., Context]], Callable[..., HttpResponse]]:
    """Makes a view of a function from the player, and the soulmate if the path names one, to a context."""

    def decorate(describe: Callable[..., Context]) -> Callable[..., HttpResponse]:
        @wraps(describe)
        def view(request: HttpRequest, soulmate_id: int | None = None, **arguments: Any) -> HttpResponse:
            player = cast("Player", request.user)
            try:
                found = {} if soulmate_id is None else {"soulmate": services.find(player, soulmate_id)}
                context = found | describe(player, **found, **arguments)
            except (SoulmateNotFound, ConversationNotFound):
                raise Http404 from None
            return render(request, f"pages/{template}.html", context | {"tab": tab})

        return require_safe(login_required(ensure_csrf_cookie(view)))

    return decorate


@page("list")
def soulmate_list(player: "Player") -> Context:
    return {"soulmates": overview.chats(player)}


@page("cast", tab="cast")
def cast_list(player: "Player") -> Context:
    return {"cast": overview.cast(overview.met(player)).values()}


@require_POST
@login_required
def meet(request: HttpRequest, slug: str) -> HttpResponse:
    if slug not in CAST:
        raise Http404
    try:
        return redirect("chat", overview.meet(cast("Player", request.user), slug))
    except TooManySoulmates as error:
        messages.error(request, str(error.detail))
        return redirect("cast")


def _builder(draft: Soulmate) -> Context:
    return {
        "draft": draft,
        "traits": chips.traits(draft),
        "genders": Soulmate.Gender.choices,
        "cast": overview.cast().values(),
        "max_name": MAX_NAME_CHARS,
        "max_bytes": images.MAX_BYTES,
    }


@page("new", tab="cast")
def new(player: "Player") -> Context:
    return _builder(Soulmate(gender=Soulmate.Gender.FEMALE))


@page("edit")
def edit(player: "Player", soulmate: Soulmate) -> Context:
    return _builder(soulmate)


@page("import", tab="cast")
def card_import(player: "Player") -> Context:
    return {"max_bytes": cards.MAX_BYTES}


@page("files")
def files(player: "Player", soulmate: Soulmate) -> Context:
    return {"max_bytes": history.MAX_BYTES}


def _any_chat() -> Context:
    helpline = settings.HELPLINES[get_language() or settings.LANGUAGE_CODE]
    number = helpline.replace("-", "").replace(" ", "")
    return {"demo": get_provider().demo, "helpline": helpline, "phone": number if number.isdecimal() else ""}


@page("chat")
def chat(player: "Player", soulmate: Soulmate) -> Context:
    return _any_chat() | {
        "badges": relationship.BADGES,
        "restorable": memories.rebuild_is_offered(soulmate.conversation_id),
        "opener": opener_is_due(soulmate),
    }


@page("profile")
def profile(player: "Player", soulmate: Soulmate) -> Context:
    return {
        "description": macros.expand(soulmate.description, char=soulmate.name, user=persona.address(player)),
        "curve": affection_curve(soulmate),
        "badges": overview.badges(soulmate),
        "stages": relationship.STAGES,
        "stage": relationship.stage(soulmate.affection_score),
    }


@page("memory")
def memory(player: "Player", soulmate: Soulmate) -> Context:
    return {"long_term": options().long_term, "demo": get_provider().demo}


@page("quick_list", tab="quick")
def quick_list(player: "Player") -> Context:
    return {}


@page("quick_chat")
def quick_chat(player: "Player", conversation_id: UUID | None = None, off_record: bool = False) -> Context:
    if conversation_id:
        off_record = isinstance(quick.find(player, str(conversation_id)), UUID)
    return _any_chat() | {"conversation_id": conversation_id, "off_record": off_record, "moods": chips.moods()}


@page("settings", tab="settings")
def preferences(player: "Player") -> Context:
    return {}
