"""Every action goes through one page, which says what will happen and asks for a reason."""

from uuid import UUID

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_safe

from aifriends.privacy.erasure import is_being_erased
from aifriends.privacy.models import Erasure
from aifriends.support import actions, audit, operations
from aifriends.support.audit import Target
from aifriends.support.forms import FinalForm, ReasonForm
from aifriends.support.models import Action
from aifriends.support.operations import Operation
from aifriends.support.views.base import address, find_conversation, find_player, member, page
from soulmates.errors import GameError, TurnInProgress


@require_http_methods(["GET", "POST"])
def act_on_player(request: HttpRequest, id: UUID, slug: str) -> HttpResponseBase:
    return _confirm(request, Target(find_player(id)), slug)


@require_http_methods(["GET", "POST"])
def act_on_conversation(request: HttpRequest, id: UUID, slug: str) -> HttpResponseBase:
    conversation = find_conversation(id)
    return _confirm(request, Target(conversation.player, conversation), slug)


def _confirm(request: HttpRequest, target: Target, slug: str) -> HttpResponseBase:
    staff = member(request)
    operation = next((each for each in operations.on(target) if each.slug == slug), None)
    if operation is None:
        raise Http404(_("There is nothing at this address."))
    if not operation.allowed(staff, target):
        raise PermissionDenied(_("Your role doesn't allow this."))
    if is_being_erased(target.player.pk) or not operation.applies(operations.situation(staff, target)):
        messages.warning(request, _("Nothing was done, because that action doesn't apply here any more."))
        return redirect(address(target))
    queued = actions.requests_for(target).first()
    form_class = FinalForm if operation.final else ReasonForm
    form = form_class(request.POST or None, initial={"reason": queued and queued.reason}, label_suffix="")
    if form.is_valid():
        try:
            return _after(request, operation, target, operation.run(staff, target, form.cleaned_data["reason"]))
        except TurnInProgress:
            form.add_error(None, _("A turn or an import is running in this conversation. Try again in a moment."))
        except GameError as error:
            form.add_error(None, str(error.detail))
    audit.record(staff, Action.VIEW, target)
    return page(
        request, "confirm", operation.label, operation=operation, target=target, form=form, back=address(target)
    )


def _after(request: HttpRequest, operation: Operation, target: Target, result: object) -> HttpResponseBase:
    if isinstance(result, HttpResponseBase):
        return result
    if isinstance(result, Erasure):
        return redirect("admin:receipt", result.pk)
    messages.success(request, operation.done)
    return redirect(address(target))


@require_safe
def receipt(request: HttpRequest, id: UUID) -> HttpResponse:
    if (erasure := Erasure.objects.filter(pk=id).first()) is None:
        raise Http404(_("There is no such receipt."))
    return page(request, "receipt", _("Erasure receipt"), erasure=erasure)
