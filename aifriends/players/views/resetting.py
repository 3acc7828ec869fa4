"""A new password by e-mail."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.views import PasswordResetConfirmView
from django.contrib.messages.views import SuccessMessageMixin
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse_lazy
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_http_methods
from kombu.exceptions import OperationalError

from aifriends.limits import guesses
from aifriends.players.forms import NewPasswordForm, ResetForm
from aifriends.players.models import Player
from aifriends.players.tasks import send_reset_links

MAX_ACCOUNTS = 50  # in one mail


@require_http_methods(["GET", "HEAD", "POST"])
def ask_for_link(request: HttpRequest) -> HttpResponse:
    """Neither the answer nor its timing tells whether the address has an account."""
    if not settings.EMAIL_URL:
        raise Http404
    form = ResetForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            if guesses.may_mail(request, email := form.cleaned_data["email"].lower()):
                send_reset_links.delay(_accounts_with(email), request.LANGUAGE_CODE)
        except OperationalError:
            form.add_error(None, _("No mail can be sent right now. Please try again later."))
        else:
            messages.success(request, _("If an account has that address, a link is on its way to it."))
            return redirect("sign-in")
    return render(request, "account/reset.html", {"form": form})


def _accounts_with(email: str) -> list[str]:
    found = Player.objects.filter(email__iexact=email, is_active=True, is_guest=False).order_by("date_joined")
    # MySQL also matches other accents.
    return [str(pk) for pk, known in found.values_list("pk", "email")[:MAX_ACCOUNTS] if known.lower() == email]


class NewPassword(SuccessMessageMixin, PasswordResetConfirmView):  # type: ignore[type-arg]
    template_name = "account/new_password.html"
    form_class = NewPasswordForm  # type: ignore[assignment]
    success_url = reverse_lazy("sign-in")
    success_message = _("Your password is changed.")

    def get_user(self, uidb64: str) -> Any:
        player = super().get_user(uidb64)
        return player if player and player.is_active else None
