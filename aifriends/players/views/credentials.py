"""The account page: password, e-mail address and API tokens."""

from typing import Any, cast

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods, require_POST

from aifriends.players import services
from aifriends.players.forms import EmailForm, PasswordChangeForm, TokenForm
from aifriends.players.models import Player

signed_in = login_required(login_url="sign-in")
form_page = require_http_methods(["GET", "HEAD", "POST"])


@signed_in
@form_page
def account(request: HttpRequest) -> HttpResponse:
    player, secret = cast(Player, request.user), ""
    form = TokenForm(player, data=_posted(request))
    if form.is_valid():
        # Shown in this response, since a redirect would have to store it somewhere.
        secret, form = services.issue_token(player, form.cleaned_data["name"]), TokenForm(player)
    tokens, has_email = services.live_tokens(player).order_by("pk"), bool(settings.EMAIL_URL or player.email)
    return _page(request, "account", form=form, secret=secret, tokens=tokens, has_email=has_email)


@signed_in
@require_POST
def revoke_token(request: HttpRequest, token_id: int) -> HttpResponse:
    get_object_or_404(cast(Player, request.user).tokens, pk=token_id).delete()
    return _done(request, _("The token is revoked."))


@sensitive_post_parameters()
@signed_in
@form_page
def change(request: HttpRequest, page: str, form_class: type[PasswordChangeForm | EmailForm]) -> HttpResponse:
    player = cast(Player, request.user)
    if player.is_guest:
        return redirect("sign-up")
    form = form_class(user=player, request=request, data=_posted(request))
    if not form.is_valid():
        return _page(request, page, form=form)
    update_session_auth_hash(request, form.save())
    return _done(request, form.success_message)


def _posted(request: HttpRequest) -> Any:
    return request.POST if request.method == "POST" else None


def _page(request: HttpRequest, name: str, **context: object) -> HttpResponse:
    return render(request, f"account/{name}.html", context | {"tab": "settings"})


def _done(request: HttpRequest, message: Any) -> HttpResponse:
    messages.success(request, message)
    return redirect("account")
