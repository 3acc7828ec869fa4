"""The admin's lists. None has Django's add, change, delete or history pages, actions, lookups or counts."""

from collections.abc import Sequence
from typing import Any

from django.contrib import admin
from django.db.models import OuterRef, Subquery
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, path
from django.utils.text import capfirst

from aifriends.players.models import Player
from aifriends.privacy.models import Erasure
from aifriends.support import audit, finding, paging, queues, roles
from aifriends.support.forms import AuditFilterForm, ReportFilterForm
from aifriends.support.models import Action, AuditEntry, ErasureRequest, Report
from aifriends.support.views.base import cleaned, member, page
from chatlog.models import Conversation
from soulmates.models import Soulmate

RECENT_ERASURES = 10


class Listing(admin.ModelAdmin):  # type: ignore[type-arg]
    permission = roles.INSPECT
    actions = None

    def contents(self, request: HttpRequest) -> dict[str, Any]:
        """The context of the template that is named after the model."""
        raise NotImplementedError

    def get_urls(self) -> list[URLPattern]:
        name = f"{self.opts.app_label}_{self.opts.model_name}_changelist"
        return [path("", self.admin_site.admin_view(self.changelist_view), name=name)]

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        roles.require(member(request), self.permission)
        context = self.contents(request)
        audit.record(member(request), Action.LIST)
        return page(request, f"lists/{self.opts.model_name}", capfirst(self.opts.verbose_name_plural), **context)

    def has_add_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False

    has_change_permission = has_delete_permission = has_add_permission


@admin.register(Conversation)
class Conversations(Listing):
    def contents(self, request: HttpRequest) -> dict[str, Any]:
        return {"page": paging.page(finding.open_conversations(), "-last_active_at", request.GET)}


@admin.register(Player)
class Players(Listing):
    def contents(self, request: HttpRequest) -> dict[str, Any]:
        being_erased = Erasure.objects.filter(subject_id__isnull=False).values("subject_id")
        return {"page": paging.page(Player.objects.exclude(pk__in=being_erased), "-last_seen_at", request.GET)}


@admin.register(Soulmate)
class Soulmates(Listing):
    def contents(self, request: HttpRequest) -> dict[str, Any]:
        still_open = Conversation.objects.filter(pk=OuterRef("conversation_id")).values("is_erased")
        rows = Soulmate.objects.alias(erased=Subquery(still_open)).filter(erased=False)  # MySQL would sort a join whole
        return {"page": paging.page(rows.prefetch_related("player"), "-pk", request.GET)}


@admin.register(Report)
class Reports(Listing):
    def contents(self, request: HttpRequest) -> dict[str, Any]:
        status = cleaned(ReportFilterForm, request.GET)["status"] or Report.Status.OPEN
        rows = queues.reports(status).prefetch_related("turn__conversation__player", "turn__conversation__soulmate")
        ordering = "pk" if status == Report.Status.OPEN else "-pk"
        return {"page": paging.page(rows, ordering, request.GET), "chosen": status, "statuses": Report.Status.choices}


@admin.register(ErasureRequest)
class ErasureRequests(Listing):
    def contents(self, request: HttpRequest) -> dict[str, Any]:
        found = paging.page(
            queues.erasure_requests().select_related("player", "conversation__soulmate"), "pk", request.GET
        )
        recent = Erasure.objects.filter(stage=Erasure.Stage.DONE).order_by("-due_at")[:RECENT_ERASURES]
        running = Erasure.objects.filter(stage__in=set(Erasure.Stage) - {Erasure.Stage.DONE}).order_by("due_at")
        return {
            "page": found,
            "rows": _with_staff_names(found.rows),
            "erasures": [*running[: paging.SIZE], *recent],
        }


@admin.register(AuditEntry)
class AuditTrail(Listing):
    permission = roles.AUDIT

    def contents(self, request: HttpRequest) -> dict[str, Any]:
        chosen = {name: value for name, value in cleaned(AuditFilterForm, request.GET).items() if value}
        found = paging.page(AuditEntry.objects.filter(**chosen), "-pk", request.GET)
        return {
            "page": found,
            "rows": _with_staff_names(found.rows),
            "form": AuditFilterForm(initial=chosen, label_suffix=""),
        }


def _with_staff_names(rows: Sequence[AuditEntry | ErasureRequest]) -> list[tuple[object, object]]:
    names = dict(Player.objects.filter(pk__in={row.staff_id for row in rows}).values_list("pk", "username"))
    return [(row, names.get(row.staff_id, row.staff_id)) for row in rows]
