"""Asks for an erasure. Access ends with the caller's transaction, and `erasing` does the rest."""

from uuid import UUID

from celery import current_app
from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _
from rest_framework.exceptions import APIException

from aifriends.players.models import Player, Session, Token
from aifriends.privacy import batches, ledger, registry
from aifriends.privacy.models import Erasure
from chatlog.models import Conversation
from chatmemory import models as memory
from chatmemory.providers import get_provider


class StaffAccount(APIException):
    status_code = 403
    default_code = "staff_account"
    default_detail = _("A staff account can't be erased. Ask the operator to take away its staff status first.")


@transaction.atomic
def erase_player(player: Player) -> Erasure:
    """Asking again while it runs gives the same receipt."""
    erasure = close_player(player)
    transaction.on_commit(lambda: _empty_caches(player), robust=True)
    _follow_up()
    return erasure


@transaction.atomic
def erase_conversation(conversation: Conversation) -> Erasure:
    """With its soulmate, if it has one."""
    close(Conversation.objects.filter(pk=conversation.pk))
    _follow_up()
    return Erasure.objects.get_or_create(subject_id=conversation.pk, kind=Erasure.Kind.CONVERSATION)[0]


def is_being_erased(player_id: UUID) -> bool:
    return Erasure.objects.filter(subject_id=player_id).exists()


def close_player(player: Player) -> Erasure:
    if player.is_staff or player.is_superuser:
        raise StaffAccount
    close(Conversation.objects.filter(player=player))
    Player.objects.filter(pk=player.pk).update(is_active=False)
    Token.objects.filter(player=player).delete()
    Session.objects.filter(player=player).delete()
    ledger.bury("player", [player.pk])
    return Erasure.objects.get_or_create(subject_id=player.pk, kind=Erasure.Kind.PLAYER)[0]


def close(conversations: QuerySet[Conversation]) -> None:
    """From here on no turn or import can write to them, and no background task starts on them."""
    still_open = conversations.filter(is_erased=False)
    ids = list(still_open.select_for_update().order_by("pk").values_list("pk", flat=True))
    ledger.bury_conversations(still_open)
    for group in batches.chunks(ids, batches.ROWS):
        Conversation.objects.filter(pk__in=group).update(is_erased=True)
        memory.Conversation.objects.filter(pk__in=group).update(is_empty=True, index_at=None, digest_at=None)


def _follow_up() -> None:
    # The job drops them again, but with Redis it runs in another process, with another model.
    transaction.on_commit(lambda: get_provider().drop_cached_prompts(), robust=True)
    transaction.on_commit(_wake_worker, robust=True)


def _empty_caches(player: Player) -> None:
    """The job does it again, but without Redis only this process has the cache."""
    for holding in registry.IN_CACHE:
        list(holding.erase(player))


def _wake_worker() -> None:
    """If the broker is down, beat's sweep finds the job."""
    current_app.send_task("aifriends.privacy.tasks.erase_due", expires=60)
