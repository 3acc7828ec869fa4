from typing import Any

from django import forms
from django.conf import settings
from django.contrib.admin.forms import AdminAuthenticationForm
from django.contrib.auth import authenticate, password_validation
from django.contrib.auth import forms as auth_forms
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from aifriends.players import accounts, services, usernames
from aifriends.players.models import Player

MAX_TOKENS = 20
TAKEN = _("This username is taken.")


def guest_of(request: HttpRequest) -> Player | None:
    return request.user if isinstance(request.user, Player) and request.user.is_guest else None


def _email_field(**options: Any) -> forms.EmailField:
    widget = forms.EmailInput({"autocomplete": "email"})
    return forms.EmailField(label=_("E-mail address"), max_length=254, widget=widget, **options)


def _password_field(label: Any, autocomplete: str, **options: Any) -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": autocomplete})
    return forms.CharField(label=label, strip=False, widget=widget, **options)


class SignInForm(auth_forms.AuthenticationForm):
    request: HttpRequest
    error_messages = {"invalid_login": _("The username or the password is wrong.")}

    def clean(self) -> dict[str, Any]:
        """Takes the guest along here, since Django's sign-in then ends the guest's session, their only key."""
        cleaned = super().clean()
        if self.user_cache and (guest := guest_of(self.request)):
            try:
                accounts.adopt(self.user_cache, guest)
            except accounts.Closed:
                raise self.get_invalid_login_error() from None
        return cleaned


class StaffSignInForm(AdminAuthenticationForm, SignInForm):
    """For the admin site: its operator has often played as a guest in the same browser."""


class NewPasswordForm(forms.Form):
    password = _password_field(
        _("New password"), "new-password", help_text=_("At least 8 characters, and not one that is easy to guess.")
    )
    password_again = _password_field(_("The same password again"), "new-password")

    def __init__(self, user: Player, **options: Any) -> None:
        super().__init__(**options)
        self.user = user

    def clean_password(self) -> str:
        password: str = self.cleaned_data["password"]
        password_validation.validate_password(password, self.user)
        return password

    def clean_password_again(self) -> None:
        if self.cleaned_data["password_again"] != self.data.get("password"):
            raise forms.ValidationError(_("The two passwords differ."))

    def save(self) -> Player:
        accounts.set_password(self.user, self.cleaned_data["password"])
        return self.user


class SignUpForm(NewPasswordForm):
    username = auth_forms.UsernameField(label=_("Username"), max_length=150, validators=[usernames.validate])
    email = _email_field(required=False, help_text=_("Optional. It serves only to reset your password."))
    adult = forms.BooleanField(
        label=_("I am an adult."), error_messages={"required": _("AI Friends is for adults only.")}
    )
    field_order = ["username", "password", "password_again"]

    def __init__(self, guest: Player | None, **options: Any) -> None:
        super().__init__(Player(), **options)
        self.fields["password"].label = _("Password")
        if guest:  # has confirmed it already
            del self.fields["adult"]
        if not settings.EMAIL_URL:
            del self.fields["email"]

    def clean_username(self) -> str:
        self.user.username = username = usernames.normalize(self.cleaned_data["username"])
        if username.startswith(usernames.GUEST_PREFIX) or Player.objects.filter(username=username).exists():
            raise forms.ValidationError(TAKEN)
        return username


class ConfirmedForm(forms.Form):
    """Asks for the password, so that whoever finds a browser signed in can't take the account over."""

    current_password = _password_field(_("Current password"), "current-password")

    def __init__(self, request: HttpRequest, **options: Any) -> None:
        super().__init__(**options)
        self.request = request

    def clean_current_password(self) -> None:
        username = self.request.user.get_username()
        if not authenticate(self.request, username=username, password=self.cleaned_data["current_password"]):
            raise forms.ValidationError(_("The password is wrong."))


class PasswordChangeForm(NewPasswordForm, ConfirmedForm):
    success_message = _("Your password is changed.")


class EmailForm(ConfirmedForm):
    email = _email_field(required=False, help_text=_("It serves only to reset your password. Empty it to remove it."))
    field_order = ["email"]
    success_message = _("Your e-mail address is changed.")

    def __init__(self, user: Player, **options: Any) -> None:
        super().__init__(initial={"email": user.email}, **options)
        self.user = user

    def save(self) -> Player:
        accounts.set_email(self.user, self.cleaned_data["email"])
        return self.user


class ResetForm(forms.Form):
    email = _email_field()


class TokenForm(forms.Form):
    name = forms.CharField(label=_("What is it for?"), max_length=60)

    def __init__(self, player: Player, **options: Any) -> None:
        super().__init__(**options)
        self.player = player

    def clean(self) -> None:
        if services.live_tokens(self.player).count() >= MAX_TOKENS:
            message = _("You can have up to %(limit)d tokens. Revoke one first.")
            raise forms.ValidationError(message, params={"limit": MAX_TOKENS})
