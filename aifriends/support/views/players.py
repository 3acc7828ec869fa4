from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_safe

from aifriends.privacy.models import Erasure
from aifriends.support import audit, finding, operations, paging
from aifriends.support.audit import Target
from aifriends.support.forms import SearchForm
from aifriends.support.models import Action
from aifriends.support.views.base import address, cleaned, find_player, keep_term, kept_term, member, page


@require_safe
def player(request: HttpRequest, id: UUID) -> HttpResponse:
    target = Target(find_player(id))
    audit.record(member(request), Action.VIEW, target)
    if erasure := Erasure.objects.filter(subject_id=id).first():
        return redirect("admin:receipt", erasure.pk)
    situation = operations.situation(member(request), target)
    conversations = finding.open_conversations().filter(player=target.player)
    return page(
        request,
        "player",
        _("Player"),
        target=target,
        queued=situation.queued,
        operations=operations.offered(situation),
        page=paging.page(conversations, "-last_active_at", request.GET),
    )


@require_http_methods(["GET", "POST"])
def search(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        return keep_term(request, redirect(request.path), cleaned(SearchForm, request.POST)["q"], request.path)
    if not (term := kept_term(request)):
        return page(request, "search", _("Search"))
    found = finding.find(term)
    hits = [*map(Target, found.players), *(Target(each.player, each) for each in found.conversations)]
    only = hits[0] if len(hits) == 1 else None
    audit.record(member(request), Action.SEARCH, only)
    if only:
        return redirect(address(only))
    if found.receipt_id:
        return redirect("admin:receipt", found.receipt_id)
    return page(request, "search", _("Search"), term=term, found=found)
