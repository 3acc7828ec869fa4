"""What the cleanup removes. Each rule returns its counts, and with `dry_run` only counts."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from uuid import UUID

from django.conf import settings
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from aifriends.players.models import Player, Session, Token
from aifriends.privacy import batches, erasure
from aifriends.privacy.models import Erasure
from chatlog.models import Turn
from chatmemory import forgetting
from chatmemory import models as memory

Counts = dict[str, int]

GUEST_GRACE = timedelta(days=1)  # a new guest's row is there a moment before its session is


def idle_memory(now: datetime, *, dry_run: bool) -> Counts:
    idle_since = now - timedelta(days=settings.CHAT_MEMORY_RETENTION_DAYS)
    conversations, messages = forgetting.expire_idle(idle_since, dry_run=dry_run)
    return {"idle conversations": conversations, "memory messages": messages}


def old_log(*, dry_run: bool) -> Counts:
    if settings.CHAT_LOG_RETENTION_DAYS is None:
        return {}
    stored_before = timezone.now() - timedelta(days=settings.CHAT_LOG_RETENTION_DAYS)
    old = Turn.objects.filter(created_at__lt=stored_before).exclude(outcome=Turn.Outcome.PENDING)
    if dry_run:
        return {"log turns": old.count()}
    ids = list(old.values_list("conversation_id", flat=True).distinct())
    return {"log turns": sum(_delete_turns(old, group) for group in batches.chunks(ids, batches.GROUP))}


def _delete_turns(old: QuerySet[Turn], group: Sequence[UUID]) -> int:
    count = 0
    while turns := dict(old.filter(conversation_id__in=group).values_list("pk", "conversation_id")[: batches.ROWS]):
        with batches.short_transaction(group):
            _forget(turns)
            Turn.objects.filter(pk__in=turns).only("pk").delete()
        count += len(turns)
    return count


def _forget(turns: dict[int, UUID]) -> None:
    """Memory is a copy of the log, and would outlive it for anyone who keeps playing. Facts stay, less their quotes."""
    turn_ids = defaultdict[str, list[str]](list)
    for turn_id, conversation_id in turns.items():
        turn_ids[str(conversation_id)].append(str(turn_id))
    quoting = memory.Fact.objects.filter(conversation=OuterRef("pk")).exclude(turn_id="")
    summaries = memory.Summary.objects.filter(conversation=OuterRef("pk"))
    holding = memory.Conversation.objects.filter(Q(is_empty=False) | Exists(quoting) | Exists(summaries))
    for memory_id in list(holding.filter(pk__in=turn_ids).values_list("pk", flat=True)):
        forgetting.forget_turns(memory_id, turn_ids[memory_id], keep_facts=True)


def lost_guests(*, dry_run: bool) -> Counts:
    """Nobody can reach a guest's data once every credential is gone, not even to erase it."""
    now = timezone.now()
    lost = Player.objects.filter(
        ~Exists(Token.objects.filter(player=OuterRef("pk"), expires_at__gt=now)),
        ~Exists(Session.objects.filter(player=OuterRef("pk"), expire_date__gt=now)),
        ~Exists(Erasure.objects.filter(subject_id=OuterRef("pk"))),
        is_guest=True,
        is_staff=False,
        is_superuser=False,
        last_seen_at__lt=now - GUEST_GRACE,
    )
    ids = list(lost.values_list("pk", flat=True))
    for group in () if dry_run else batches.chunks(ids, 20):
        with batches.short_transaction():
            for guest in lost.filter(pk__in=group):
                erasure.close_player(guest)
    return {"guests": len(ids)}


def expired_credentials(*, dry_run: bool) -> Counts:
    now = timezone.now()
    # A sign-in that raced an erasure can leave a session behind.
    orphaned = Q(player_id__isnull=False) & ~Exists(Player.objects.filter(pk=OuterRef("player_id")))
    expired = {
        "sessions": Session.objects.filter(Q(expire_date__lte=now) | orphaned),
        "tokens": Token.objects.filter(expires_at__lte=now),
    }
    return {name: rows.count() if dry_run else sum(batches.delete(rows)) for name, rows in expired.items()}
