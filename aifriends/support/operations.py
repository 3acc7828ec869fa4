"""The actions as the desk offers them: to whom, on what, and with which warning."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from django.utils.translation import gettext_lazy as _

from aifriends.players.models import Player
from aifriends.support import actions, roles
from aifriends.support.audit import Target
from aifriends.support.models import Reason

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


@dataclass(frozen=True)
class Situation:
    staff: Player
    target: Target
    queued: bool  # its erasure awaits an Operator

    @property
    def erasable(self) -> bool:
        return bool(self.target.conversation) or not (self.target.player.is_staff or self.target.player.is_superuser)

    @property
    def is_own(self) -> bool:
        return self.staff == self.target.player


@dataclass(frozen=True)
class Operation:
    slug: str
    run: Callable[[Player, Target, Reason], object]
    label: "StrOrPromise"
    effect: "StrOrPromise"
    done: "StrOrPromise" = ""
    permission: str = roles.ACT
    applies: Callable[[Situation], bool] = lambda situation: True
    final: bool = False  # it can't be undone

    def allowed(self, staff: Player, target: Target) -> bool:
        return staff.has_perm(self.permission) and roles.may_act_on(staff, target.player)


def _queue_erasure(label: "StrOrPromise", effect: "StrOrPromise") -> Operation:
    return Operation(
        "queue-erasure",
        actions.queue_erasure,
        label,
        effect,
        _("The erasure is queued for an Operator to confirm."),
        permission=roles.INSPECT,
        applies=lambda situation: situation.erasable and not situation.queued,
    )


_REJECT_ERASURE = Operation(
    "reject-erasure",
    actions.reject_erasure,
    _("Turn down erasure"),
    _("The request leaves the queue, and nothing is deleted."),
    _("The erasure was turned down."),
    applies=lambda situation: situation.queued,
)
ON_CONVERSATION = (
    Operation(
        "rebuild",
        actions.rebuild_memory,
        _("Rebuild memory"),
        _("Memory is filled again from the log. What the player undid or had forgotten stays out."),
        _("Memory was rebuilt from the log."),
    ),
    Operation(
        "reset",
        actions.reset_memory,
        _("Reset memory"),
        _(
            "The window, recall, summary and extracted facts are emptied. The log, affection and whatever the player "
            "wrote or pinned stay. A rebuild undoes it."
        ),
        _("Memory was reset."),
    ),
    _queue_erasure(
        _("Queue conversation erasure"),
        _(
            "Only this conversation, its memory and its soulmate go, once an Operator confirms it. To erase all that "
            "is held about the player, queue it on their page. Check first that the request comes from them."
        ),
    ),
    _REJECT_ERASURE,
    Operation(
        "erase",
        actions.erase,
        _("Erase conversation"),
        _("The conversation closes at once. Its log, its memory and its soulmate are then deleted for good."),
        final=True,
    ),
)
ON_PLAYER = (
    Operation(
        "export",
        actions.export,
        _("Export data"),
        _("Downloads everything held about this player, conversations included. Send it to them alone."),
    ),
    Operation(
        "suspend",
        actions.suspend,
        _("Suspend"),
        _("The player is locked out at once, on every device. Nothing is deleted, and the suspension can be lifted."),
        _("The player is suspended."),
        applies=lambda situation: situation.target.player.is_active and not situation.is_own,
    ),
    Operation(
        "lift",
        actions.lift_suspension,
        _("Lift suspension"),
        _("The player can sign in and chat again."),
        _("The suspension was lifted."),
        applies=lambda situation: not situation.target.player.is_active,
    ),
    _queue_erasure(
        _("Queue account erasure"),
        _(
            "The account and all its soulmates and conversations go, once an Operator confirms it. Check first that "
            "the request comes from this player."
        ),
    ),
    _REJECT_ERASURE,
    Operation(
        "erase",
        actions.erase,
        _("Erase player"),
        _("The player is locked out at once. The account, its soulmates and conversations are deleted for good."),
        applies=lambda situation: situation.erasable,
        final=True,
    ),
)


def on(target: Target) -> tuple[Operation, ...]:
    return ON_CONVERSATION if target.conversation else ON_PLAYER


def situation(staff: Player, target: Target) -> Situation:
    return Situation(staff, target, actions.requests_for(target).exists())


def offered(situation: Situation) -> list[Operation]:
    staff, target = situation.staff, situation.target
    return [each for each in on(target) if each.allowed(staff, target) and each.applies(situation)]
