"""Writes the audit trail, which is also the only record of who may read what."""

from dataclasses import dataclass
from datetime import timedelta
from uuid import UUID

from django.utils import timezone

from aifriends.players.models import Player
from aifriends.support.models import Action, AuditEntry, Reason
from chatlog.models import Conversation

REASON_LASTS = timedelta(minutes=30)


@dataclass(frozen=True)
class Target:
    """A player, or one of their conversations."""

    player: Player
    conversation: Conversation | None = None


def record(
    staff: Player,
    action: Action,
    target: Target | None = None,
    reason: Reason | None = None,
    turn_id: int | None = None,
    receipt_id: UUID | None = None,
) -> None:
    AuditEntry.objects.create(
        staff_id=staff.pk,
        action=action,
        reason=reason or "",
        player_id=target.player.pk if target else None,
        conversation_id=target.conversation.pk if target and target.conversation else None,
        turn_id=turn_id,
        receipt_id=receipt_id,
    )


def reason_to_read(staff: Player, conversation: Conversation) -> Reason | None:
    """The reason that this member of staff last gave for this conversation, while it lasts."""
    given = AuditEntry.objects.filter(conversation_id=conversation.pk, action=Action.OPEN).order_by("-pk")
    recent = given.filter(staff_id=staff.pk, created_at__gt=timezone.now() - REASON_LASTS)
    reason = recent.values_list("reason", flat=True).first()
    return Reason(reason) if reason else None
