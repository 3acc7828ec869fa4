"""Who may do what. A superuser may do all of it, and alone manages staff."""

from datetime import timedelta

from django.apps import AppConfig
from django.contrib.auth.management import create_permissions
from django.contrib.auth.models import Group, Permission
from django.core.exceptions import PermissionDenied
from django.db import connections
from django.http import HttpRequest
from django.utils.translation import gettext as _

from aifriends.players.models import Player

INSPECT, ACT, AUDIT = "support.use_desk", "support.act_on_players", "support.view_auditentry"
GROUPS = {"Support": (INSPECT,), "Operator": (INSPECT, ACT, AUDIT)}
SHIFT = timedelta(hours=12)


def create_groups(app_config: AppConfig, using: str, **kwargs: object) -> None:
    if not {"auth_group", "auth_permission"} <= set(connections[using].introspection.table_names()):
        return  # only some other app was migrated
    create_permissions(app_config, verbosity=0, using=using)  # Django's own handler may run after this one
    ours = Permission.objects.using(using).filter(content_type__app_label=app_config.label)
    for name, permissions in GROUPS.items():
        group = Group.objects.using(using).get_or_create(name=name)[0]
        group.permissions.set(ours.filter(codename__in=[permission.partition(".")[2] for permission in permissions]))


def limit_staff_session(request: HttpRequest, user: Player, **kwargs: object) -> None:
    """A player's session lasts 400 days, which is too long for one that opens other people's conversations."""
    if user.is_staff:
        request.session.set_expiry(SHIFT)


def require(staff: Player, permission: str) -> None:
    if not staff.has_perm(permission):
        raise PermissionDenied(_("Your role doesn't allow this."))


def require_superuser(staff: Player) -> None:
    if not staff.is_superuser:
        raise PermissionDenied(_("Only a superuser manages staff."))


def may_act_on(staff: Player, player: Player) -> bool:
    return staff.is_superuser or not (player.is_staff or player.is_superuser)
