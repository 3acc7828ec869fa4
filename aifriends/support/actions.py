"""What staff can do to a player or a conversation. Each writes its audit entry in its own transaction."""

from django.db import transaction
from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from django.utils.translation import gettext_lazy as _

from aifriends.players.models import Player
from aifriends.privacy import erasure
from aifriends.privacy.export import export_response
from aifriends.privacy.models import Erasure
from aifriends.support import audit
from aifriends.support.audit import Target
from aifriends.support.models import Action, ErasureRequest, Reason, Report
from chatlog import leases
from chatlog.models import Conversation
from soulmates import memories
from soulmates.errors import GameError, lease_errors


class BeingErased(GameError):
    default_detail = _("This player is being erased, so nothing else can be done.")


@transaction.atomic
def reset_memory(staff: Player, target: Target, reason: Reason) -> None:
    assert target.conversation
    memories.reset(target.conversation.pk)
    audit.record(staff, Action.RESET, target, reason)


def rebuild_memory(staff: Player, target: Target, reason: Reason) -> None:
    """A rebuild takes many transactions, so its entry goes first, in one that finds the conversation free."""
    assert target.conversation
    with lease_errors(), transaction.atomic(), leases.holding(target.conversation.pk):
        audit.record(staff, Action.REBUILD, target, reason)
    memories.rebuild(target.conversation.pk)


@transaction.atomic
def export(staff: Player, target: Target, reason: Reason) -> StreamingHttpResponse:
    audit.record(staff, Action.EXPORT, target, reason)
    return export_response(target.player)


@transaction.atomic
def suspend(staff: Player, target: Target, reason: Reason) -> None:
    _lock(target.player)
    Player.objects.filter(pk=target.player.pk).update(is_active=False)
    audit.record(staff, Action.SUSPEND, target, reason)


@transaction.atomic
def lift_suspension(staff: Player, target: Target, reason: Reason) -> None:
    _lock(target.player)
    Player.objects.filter(pk=target.player.pk).update(is_active=True)
    audit.record(staff, Action.LIFT, target, reason)


@transaction.atomic
def queue_erasure(staff: Player, target: Target, reason: Reason) -> None:
    if target.conversation:
        with lease_errors():
            leases.lock(target.conversation.pk)
    _lock(target.player)
    ErasureRequest.objects.get_or_create(
        player=target.player, conversation=target.conversation, defaults={"reason": reason, "staff_id": staff.pk}
    )
    audit.record(staff, Action.QUEUE_ERASURE, target, reason)


@transaction.atomic
def reject_erasure(staff: Player, target: Target, reason: Reason) -> None:
    requests_for(target).delete()
    audit.record(staff, Action.REJECT_ERASURE, target, reason)


@transaction.atomic
def erase(staff: Player, target: Target, reason: Reason) -> Erasure:
    conversation = target.conversation
    receipt = erasure.erase_conversation(conversation) if conversation else erasure.erase_player(target.player)
    requests_for(target).delete()
    audit.record(staff, Action.ERASE, target, reason, receipt_id=receipt.pk)
    return receipt


@transaction.atomic
def close_report(staff: Player, conversation: Conversation, turn_id: int, *, upheld: bool) -> bool:
    """False if a colleague got there first."""
    waiting = Report.objects.filter(turn_id=turn_id, turn__conversation=conversation, status=Report.Status.OPEN)
    if not waiting.update(status=Report.Status.UPHELD if upheld else Report.Status.DISMISSED):
        return False
    action = Action.UPHOLD_REPORT if upheld else Action.DISMISS_REPORT
    audit.record(staff, action, Target(conversation.player, conversation), Reason.REPORT, turn_id)
    return True


def requests_for(target: Target) -> QuerySet[ErasureRequest]:
    return ErasureRequest.objects.filter(player=target.player, conversation=target.conversation)


def _lock(player: Player) -> None:
    """An erasure writes this row too, so one that has begun is seen here."""
    if not Player.objects.select_for_update().filter(pk=player.pk).values_list("pk") or erasure.is_being_erased(
        player.pk
    ):
        raise BeingErased
