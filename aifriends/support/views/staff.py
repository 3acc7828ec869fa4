from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST, require_safe
from django.views.i18n import set_language

from aifriends.players.models import Player
from aifriends.support import audit, roles, staff
from aifriends.support.models import Action
from aifriends.support.views.base import member, page


@require_safe
def members(request: HttpRequest) -> HttpResponse:
    roles.require_superuser(member(request))
    accounts = Player.objects.filter(is_staff__in=[True]).prefetch_related("groups")  # SQLite's index needs the value
    rows = [(each, staff.role_of(each)) for each in sorted(accounts, key=lambda each: each.username)]
    audit.record(member(request), Action.LIST)
    return page(request, "staff", _("Staff"), rows=rows)


@require_http_methods(["GET", "POST"])
def edit_member(request: HttpRequest, id: UUID | None = None) -> HttpResponse:
    """A player's account is never made staff here, so that nobody can set a player's password."""
    roles.require_superuser(member(request))
    if id == request.user.pk:
        raise PermissionDenied(_("Ask another superuser to change your own role."))
    account = get_object_or_404(Player, pk=id, is_staff=True) if id else None
    form = staff.StaffForm(request.POST or None, instance=account, label_suffix="")
    if not form.is_valid():
        return page(
            request, "staff_form", _("Change a member of staff") if id else _("Add a member of staff"), form=form
        )
    staff.save(member(request), form.instance, role=form.cleaned_data["role"], password=form.cleaned_data["password1"])
    messages.success(request, _("The account is saved."))
    return redirect("admin:staff")


@require_POST
def switch_language(request: HttpRequest) -> HttpResponse:
    """An account's own language beats the cookie, so it changes too."""
    if request.user.is_staff and (language := request.POST.get("language")) in dict(settings.LANGUAGES):
        Player.objects.filter(pk=request.user.pk).update(language=language)
    return set_language(request)
