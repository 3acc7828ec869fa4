"""A conversation's page, which shows no text until its reader has given a reason."""

from urllib.parse import urlencode
from uuid import UUID

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from aifriends.support import actions, audit, explaining, operations, roles, transcript
from aifriends.support.audit import Target
from aifriends.support.forms import FilterForm, PositionForm, ReasonForm, VerdictForm
from aifriends.support.models import Action, Reason, Report
from aifriends.support.views.base import address, cleaned, find_conversation, keep_term, kept_term, member, page


def _target(id: UUID) -> Target:
    conversation = find_conversation(id)
    return Target(conversation.player, conversation)


@require_safe
def conversation(request: HttpRequest, id: UUID) -> HttpResponse:
    staff, target = member(request), _target(id)
    assert target.conversation
    position, chosen = cleaned(PositionForm, request.GET), cleaned(FilterForm, request.GET)
    situation = operations.situation(staff, target)
    context = {
        "target": target,
        "soulmate": getattr(target.conversation, "soulmate", None),
        "queued": situation.queued,
        "operations": operations.offered(situation),
        "reasons": Reason.choices,
        "focus": position["turn"],
    }
    reason = audit.reason_to_read(staff, target.conversation)
    if reason is None:
        audit.record(staff, Action.VIEW, target)
        return page(request, "reason", _("Conversation"), **context)

    term = kept_term(request) if "find" in request.GET else ""
    filters = transcript.Filters(term, chosen["since"], chosen["until"], chosen["marked"])
    audit.record(staff, Action.FIND if term else Action.READ, target, reason, position["turn"])
    found = transcript.page(id, filters, before=position["before"], after=position["after"], around=position["turn"])
    memory = explaining.memory_of(id)
    traced = chosen["trace"] and transcript.with_messages([chosen["trace"]]).filter(conversation_id=id).first()
    context |= {
        "reason": reason,
        "filters": filters,
        "term_expired": "find" in request.GET and not term,
        "page": found,
        "turns": explaining.explain(id, found.turns, memory, traced),
        "traced": traced,
        "memory": memory,
        "facts": sorted(memory.facts, key=lambda fact: term.casefold() not in fact.text.casefold()),
    }
    return page(request, "conversation", _("Conversation"), **context)


@require_POST
def give_reason(request: HttpRequest, id: UUID) -> HttpResponse:
    """Goes on to the place that the query string names."""
    target, turn_id = _target(id), cleaned(PositionForm, request.GET)["turn"]
    audit.record(member(request), Action.OPEN, target, cleaned(ReasonForm, request.POST)["reason"], turn_id)
    query = f"?{request.GET.urlencode()}" if request.GET else ""
    return redirect(address(target) + query + (f"#turn-{turn_id}" if turn_id else ""))


@require_POST
def set_filters(request: HttpRequest, id: UUID) -> HttpResponse:
    path, chosen = address(_target(id)), cleaned(FilterForm, request.POST)
    term = chosen.pop("text")
    query = urlencode({name: value for name, value in (chosen | {"find": int(bool(term))}).items() if value})
    response = redirect(f"{path}?{query}" if query else path)
    return keep_term(request, response, term, path) if term else response


@require_POST
def close_report(request: HttpRequest, id: UUID) -> HttpResponse:
    staff, target, verdict = member(request), _target(id), cleaned(VerdictForm, request.POST)
    assert target.conversation
    if not roles.may_act_on(staff, target.player):
        raise PermissionDenied(_("Your role doesn't allow this."))
    if audit.reason_to_read(staff, target.conversation) is None:  # nobody judges a reply unread
        return redirect(f"{address(target)}?turn={verdict['turn']}")
    if actions.close_report(
        staff, target.conversation, verdict["turn"], upheld=verdict["status"] == Report.Status.UPHELD
    ):
        messages.success(request, _("The report is closed."))
    else:
        messages.warning(request, _("That report was closed already."))
    return redirect("admin:support_report_changelist")
