from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import admin
from django.core.exceptions import BadRequest, PermissionDenied
from django.http import Http404, HttpRequest, HttpResponseBase
from django.urls import URLPattern, URLResolver, path
from django.utils.translation import gettext_lazy as _

from aifriends.players.forms import StaffSignInForm
from aifriends.support import queues, roles
from aifriends.support.views import confirming, conversations, dashboard, players, staff
from aifriends.support.views.base import member, page

View = Callable[..., HttpResponseBase]

# Django's own pages that would show rows without an audit entry, or that the site has its own version of.
DROPPED = {"index", "app_list", "autocomplete", "view_on_site", "jsi18n", "password_change", "password_change_done"}
REFUSALS = {
    BadRequest: (400, _("Bad request")),
    PermissionDenied: (403, _("Not allowed")),
    Http404: (404, _("Not found")),
}


class Desk(admin.AdminSite):
    site_header = site_title = _("AI Friends desk")
    enable_nav_sidebar = False
    login_form = StaffSignInForm

    def register(self, model_or_iterable: Any, admin_class: Any = None, **options: Any) -> None:
        """Other apps' registrations, such as groups and sign-in attempts, would get around roles and audit."""
        if admin_class and admin_class.__module__ == "aifriends.support.admin":
            super().register(model_or_iterable, admin_class, **options)

    def admin_view(self, view: Any, cacheable: bool = False) -> Any:
        return super().admin_view(_explaining_refusals(view), cacheable)

    def each_context(self, request: HttpRequest) -> dict[str, Any]:
        context = super().each_context(request)
        if context["has_permission"] and member(request).has_perm(roles.INSPECT):
            context["waiting"] = queues.waiting()
        return context

    def get_app_list(self, request: HttpRequest, app_label: str | None = None) -> list[Any]:
        return []  # the menu is in base_site.html

    def get_urls(self) -> list[URLResolver | URLPattern]:
        conversation, player = "chatlog/conversation/<uuid:id>/", "players/player/<uuid:id>/"
        pages: list[tuple[str, View, str]] = [
            ("", dashboard.dashboard, "index"),
            ("search/", players.search, "search"),
            (player, players.player, "player"),
            (player + "<slug:slug>/", confirming.act_on_player, "player-action"),
            (conversation, conversations.conversation, "conversation"),
            (conversation + "reason/", conversations.give_reason, "give-reason"),
            (conversation + "filter/", conversations.set_filters, "set-filters"),
            (conversation + "report/", conversations.close_report, "close-report"),
            (conversation + "<slug:slug>/", confirming.act_on_conversation, "conversation-action"),
            ("receipts/<uuid:id>/", confirming.receipt, "receipt"),
            ("staff/", staff.members, "staff"),
            ("staff/add/", staff.edit_member, "staff-add"),
            ("staff/<uuid:id>/", staff.edit_member, "staff-change"),
        ]
        return [
            path("language/", staff.switch_language, name="language"),
            *(path(route, self.admin_view(_needing_a_role(view)), name=name) for route, view, name in pages),
            *(url for url in super().get_urls() if getattr(url, "name", None) not in DROPPED),
        ]


def _needing_a_role(view: View) -> View:
    @wraps(view)
    def checked(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
        if not member(request).has_perm(roles.INSPECT):
            raise PermissionDenied(_("Your account has no role yet. Ask a superuser to give it one."))
        return view(request, **kwargs)

    return checked


def _explaining_refusals(view: View) -> View:
    @wraps(view)
    def explained(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        try:
            return view(request, *args, **kwargs)
        except (BadRequest, PermissionDenied, Http404) as error:
            status, title = next(refusal for kind, refusal in REFUSALS.items() if isinstance(error, kind))
            return page(request, "refusal", title, status=status, explanation=str(error))

    return explained
