"""Signing up, in and out."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login, logout
from django.contrib.auth.views import LoginView, RedirectURLMixin
from django.db import IntegrityError
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.decorators import method_decorator
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods
from django.views.generic import FormView

from aifriends.limits.rates import charge
from aifriends.players import accounts, services
from aifriends.players.forms import TAKEN, SignInForm, SignUpForm, guest_of


class SignIn(LoginView):
    template_name = "account/sign_in.html"
    form_class = SignInForm

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(can_reset=bool(settings.EMAIL_URL), **context)


@method_decorator(sensitive_post_parameters(), name="dispatch")
class SignUp(RedirectURLMixin, FormView):  # type: ignore[type-arg]
    template_name = "account/sign_up.html"
    form_class = SignUpForm
    next_page = settings.LOGIN_REDIRECT_URL

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if request.user.is_authenticated and not guest_of(request):
            return redirect("account")
        return super().dispatch(request, *args, **kwargs)

    def get_form_kwargs(self) -> dict[str, Any]:
        return super().get_form_kwargs() | {"guest": guest_of(self.request)}

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(next=self.get_redirect_url(), **context)

    def form_valid(self, form: SignUpForm) -> HttpResponse:
        charge(self.request, "guest")
        fields = {name: form.cleaned_data.get(name, "") for name in ("username", "password", "email")}
        try:
            login(self.request, accounts.sign_up(guest_of(self.request), **fields))
        except IntegrityError:
            form.add_error("username", TAKEN)
            return self.form_invalid(form)
        except accounts.Closed:
            return redirect("sign-in")
        messages.success(self.request, _("Your account is ready. You can now sign in on any device."))
        return super().form_valid(form)


@require_http_methods(["GET", "HEAD", "POST"])
def sign_out(request: HttpRequest) -> HttpResponse:
    guest = guest_of(request)
    # Only the page that warns a guest sends `warned`.
    if request.user.is_authenticated and (request.method != "POST" or (guest and "warned" not in request.POST)):
        return render(request, "account/sign_out.html", {"has_token": guest and services.live_tokens(guest).exists()})
    response = redirect("landing")
    if request.user.is_authenticated:
        if guest:
            accounts.abandon(guest)
        logout(request)
        # Browsers obey this on HTTPS and localhost. Elsewhere the next page's script clears the storage.
        response["Clear-Site-Data"] = '"storage"'
    return response
