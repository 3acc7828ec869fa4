from typing import cast
from uuid import UUID

from django import forms
from django.contrib.auth import logout
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_http_methods, require_safe

from aifriends.players.models import Player
from aifriends.privacy import statement
from aifriends.privacy.erasure import StaffAccount, erase_player
from aifriends.privacy.models import Erasure
from soulmates import services


class Confirmation(forms.Form):
    understood = forms.BooleanField(label=_("I understand that this can't be undone."), label_suffix="")


@require_safe
def privacy(request: HttpRequest) -> HttpResponse:
    return render(request, "privacy/statement.html", statement.facts() | {"tab": "settings"})


@login_required
@require_http_methods(["GET", "HEAD", "POST"])
def erase(request: HttpRequest) -> HttpResponse:
    player = cast(Player, request.user)
    form = Confirmation(request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            receipt = erase_player(player)
        except StaffAccount as error:
            form.add_error(None, str(error.detail))
        else:
            logout(request)
            response = redirect("erasure-receipt", receipt.pk)
            response["Clear-Site-Data"] = '"cache", "storage"'
            return response
    names = services.owned(player).values_list("name", flat=True)
    return render(request, "privacy/erase.html", {"form": form, "names": names, "tab": "settings"})


@require_safe
def receipt(request: HttpRequest, receipt_id: UUID) -> HttpResponse:
    return render(request, "privacy/receipt.html", {"erasure": get_object_or_404(Erasure, pk=receipt_id)})
