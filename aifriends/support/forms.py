import unicodedata
from datetime import date
from typing import Any

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator
from django.utils.translation import gettext_lazy as _

from aifriends.support.models import Action, Reason, Report

MAX_TERM_CHARS = 150


class Term(forms.CharField):
    """Composed, as messages and names are stored."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(max_length=MAX_TERM_CHARS, **kwargs)

    def to_python(self, value: Any) -> str:
        return unicodedata.normalize("NFC", super().to_python(value) or "")


class Day(forms.DateField):
    default_validators = [MinValueValidator(date(1900, 1, 1)), MaxValueValidator(date(2999, 12, 31))]


class RowId(forms.IntegerField):
    def __init__(self) -> None:
        super().__init__(required=False, min_value=0, max_value=2**62)


class SearchForm(forms.Form):
    q = Term(label=_("Search"))


class ReasonForm(forms.Form):
    reason = forms.TypedChoiceField(label=_("Reason"), choices=Reason, coerce=Reason, widget=forms.RadioSelect)


class FinalForm(ReasonForm):
    understood = forms.BooleanField(label=_("I understand that this can't be undone."))


class FilterForm(forms.Form):
    text = Term(label=_("Text"), required=False)
    since = Day(label=_("From"), required=False)
    until = Day(label=_("Until"), required=False)
    marked = forms.BooleanField(required=False)
    trace = RowId()


class PositionForm(forms.Form):
    before = RowId()
    after = RowId()
    turn = RowId()


class VerdictForm(forms.Form):
    turn = forms.IntegerField(min_value=0, max_value=2**62)
    status = forms.ChoiceField(choices=[(each, each) for each in (Report.Status.UPHELD, Report.Status.DISMISSED)])


class ReportFilterForm(forms.Form):
    status = forms.ChoiceField(choices=Report.Status, required=False)


class AuditFilterForm(forms.Form):
    player_id = forms.UUIDField(label=_("Player id"), required=False)
    conversation_id = forms.UUIDField(label=_("Conversation id"), required=False)
    staff_id = forms.UUIDField(label=_("Staff id"), required=False)
    action = forms.ChoiceField(label=_("Action"), choices=[("", _("Any")), *Action.choices], required=False)
