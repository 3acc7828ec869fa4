"""Staff accounts, which only a superuser manages."""

from typing import Any

from django import forms
from django.contrib.auth.forms import SetPasswordMixin
from django.contrib.auth.models import Group
from django.db import transaction
from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _

from aifriends.players.models import Player
from aifriends.support import audit
from aifriends.support.audit import Target
from aifriends.support.models import Action


class Role(TextChoices):
    SUPPORT = "Support", _("Support")
    OPERATOR = "Operator", _("Operator")
    SUPERUSER = "superuser", _("Superuser")
    NONE = "none", _("No role")


def role_of(member: Player) -> Role:
    if member.is_superuser:
        return Role.SUPERUSER
    names = {group.name for group in member.groups.all()}
    return next((role for role in (Role.OPERATOR, Role.SUPPORT) if role in names), Role.NONE)


class StaffForm(SetPasswordMixin, forms.ModelForm):  # type: ignore[type-arg]
    role = forms.TypedChoiceField(label=_("Role"), choices=Role, coerce=Role, widget=forms.RadioSelect)
    password1, password2 = SetPasswordMixin.create_password_fields()
    field_order = ["username", "role"]

    class Meta:
        model = Player
        fields = ["username"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.is_new = self.instance._state.adding
        self.initial["role"] = Role.SUPPORT if self.is_new else role_of(self.instance)
        self.fields["username"].disabled = not self.is_new
        self.fields["password1"].required = self.fields["password2"].required = self.is_new

    def clean_username(self) -> str:
        return Player.normalize_username(self.cleaned_data["username"])

    def clean(self) -> None:
        super().clean()
        if self.data.get("password1", "") != self.data.get("password2", ""):
            self.add_error("password2", self.error_messages["password_mismatch"])

    def _post_clean(self) -> None:
        super()._post_clean()  # type: ignore[misc]
        self.validate_password_for_user(self.instance)


@transaction.atomic
def save(superuser: Player, member: Player, *, role: Role, password: str) -> None:
    """Without a role, the account becomes an ordinary player's."""
    is_new = member._state.adding
    member.is_staff, member.is_superuser = role != Role.NONE, role == Role.SUPERUSER
    if password:
        member.set_password(password)
    member.save(update_fields=None if is_new else ["is_staff", "is_superuser", "password"])
    member.groups.set(Group.objects.filter(name=role))
    audit.record(superuser, Action.ADD_STAFF if is_new else Action.CHANGE_STAFF, Target(member))
    if password and not is_new:
        member.tokens.all().delete()  # an intruder may have made one
        audit.record(superuser, Action.SET_PASSWORD, Target(member))
