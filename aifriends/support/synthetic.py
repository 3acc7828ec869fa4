"""Made-up players and turns, for trying the desk at scale."""

import random
import uuid
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from itertools import islice
from typing import Any

from django.db import connection, transaction
from django.db.models import Max, Model
from django.utils import timezone

from aifriends.players.models import Player
from aifriends.support.models import Report
from chatlog.models import ChatLog, Conversation, Turn
from chatmemory.batches import refresh_statistics
from chatmemory.models import Conversation as MemoryState
from soulmates.models import Soulmate

PREFIX = "synthetic:"  # no real username has a colon
BATCH = 10_000
LEAST = 60  # players and reports: enough to fill a page of each list
TURNS_A_PLAYER = 100
TURNS_A_REPORT = 1000
LONGEST_SHARE = 0.1  # of all turns, which go to one conversation
TOPICS = ("the weather", "work", "a film", "dinner", "a birthday", "주말 계획", "산책", "시험")
OUTCOMES = {Turn.Outcome.OK: 96, Turn.Outcome.FAILED: 2, Turn.Outcome.FALLBACK: 1, Turn.Outcome.BLOCKED: 1}
TURN_FIELDS = (
    *("id", "conversation", "created_at", "outcome", "undone", "crisis", "error"),
    *("prompt_tokens", "completion_tokens", "first_word_ms", "total_ms"),
)
LOG_FIELDS = ("conversation", "turn", "created_at", "speaker", "message")


def has_real_players() -> bool:
    return Player.objects.filter(is_staff=False).exclude(username__startswith=PREFIX).exists()


def generate(rows: int, days: int) -> int:
    """Adds that many log rows, spread over the last days. Returns the number of new players."""
    dice, end = random.Random(rows), timezone.now() - timedelta(minutes=1)
    start = end - timedelta(days=days)
    conversations = _conversations(max(LEAST, rows // 2 // TURNS_A_PLAYER), start)
    first_id = (Turn.objects.aggregate(last=Max("pk"))["last"] or 0) + 1
    turns = enumerate(_turns(rows, conversations, start, end, dice), first_id)
    played = Counter[Conversation]()
    while batch := list(islice(turns, BATCH)):
        _store(batch, dice)
        played.update(conversation for _pk, (conversation, _at, _outcome) in batch)
    step = max(1, min(TURNS_A_REPORT, rows // 2 // LEAST))
    shown = Turn.objects.filter(
        pk__in=range(first_id, first_id + played.total(), step), outcome__in=Turn.SHOWN, undone=False
    )
    Report.objects.bulk_create(
        Report(turn_id=pk, created_at=at, reason=dice.choice(Report.Complaint.values))
        for pk, at in shown.values_list("pk", "created_at")
    )
    Soulmate.objects.bulk_create(_soulmate(each, played[each]) for each in conversations)
    Conversation.objects.bulk_update(conversations, ["last_active_at"], batch_size=100)
    # Memory starts out as after a cleanup, so no worker sets about indexing it all. A rebuild fills it.
    MemoryState.objects.bulk_create(MemoryState(pk=str(c.pk), is_empty=True, expired_at=end) for c in conversations)
    refresh_statistics()
    return len(conversations)


@transaction.atomic
def _conversations(count: int, start: datetime) -> list[Conversation]:
    ids = [uuid.uuid4() for _ in range(count)]
    players = [Player(id=id, username=PREFIX + id.hex[:12], password="!", date_joined=start) for id in ids]
    conversations = [Conversation(player=player, created_at=start, last_active_at=start) for player in players]
    Player.objects.bulk_create(players)
    Conversation.objects.bulk_create(conversations)
    return conversations


def _soulmate(conversation: Conversation, turns: int) -> Soulmate:
    dates = {"created_at": conversation.created_at, "last_talked_at": conversation.last_active_at}
    fields = {"name": "Synthetic", "gender": Soulmate.Gender.OTHER, "turn_count": turns}
    return Soulmate(player=conversation.player, conversation=conversation, **dates, **fields)


def _turns(
    rows: int, conversations: list[Conversation], start: datetime, end: datetime, dice: random.Random
) -> Iterator[tuple[Conversation, datetime, str]]:
    """Players come for a sitting of several turns, and more of them come as time goes on."""
    outcomes = [outcome.value for outcome, weight in OUTCOMES.items() for _ in range(weight)]
    left, sitting = rows, conversations[0]
    while left:
        if dice.random() < 0.15:
            sitting = dice.choice(conversations)
        conversation = conversations[0] if dice.random() < LONGEST_SHARE else sitting
        outcome = Turn.Outcome.FAILED.value if left == 1 else dice.choice(outcomes)
        left -= 1 if outcome == Turn.Outcome.FAILED else 2  # a failed turn has no reply
        conversation.last_active_at = start + (end - start) * (1 - left / rows) ** 0.8
        yield conversation, conversation.last_active_at, outcome


@transaction.atomic
def _store(batch: list[tuple[int, tuple[Conversation, datetime, str]]], dice: random.Random) -> None:
    turns, logs = [], []
    for pk, (conversation, at, outcome) in batch:
        owner, when = conversation.pk.hex, connection.ops.adapt_datetimefield_value(at)
        failed, topic, wait = outcome == Turn.Outcome.FAILED, dice.choice(TOPICS), int(dice.lognormvariate(6.4, 0.5))
        marks = (not failed and dice.random() < 0.01, dice.random() < 0.001, "synthetic failure" if failed else "")
        turns.append((pk, owner, when, outcome, *marks, 900 + wait % 700, 30 + wait % 50, wait, wait * 3))
        logs.append((owner, pk, when, "USER", f"[synthetic] Message {pk}, in which the player talks about {topic}."))
        if not failed:
            logs.append((owner, pk, when, "AI", f"[synthetic] Reply {pk}, which asks to hear more about {topic}."))
    _insert(Turn(model="synthetic", prompt_version="synthetic", model_calls=1), TURN_FIELDS, turns)
    _insert(ChatLog(), LOG_FIELDS, logs)


def _insert(sample: Model, names: Sequence[str], rows: Iterable[tuple[Any, ...]]) -> None:
    """Several times faster than bulk_create. The columns that aren't named get the sample's values."""
    meta, quote = sample._meta, connection.ops.quote_name
    fields = {field.name: field for field in meta.concrete_fields}
    named = [fields.pop(name) for name in names]
    others = [field for field in fields.values() if not field.primary_key]
    rest = tuple(field.get_db_prep_save(field.value_from_object(sample), connection) for field in others)
    columns = [quote(str(field.column)) for field in named + others]
    statement = f"INSERT INTO {quote(meta.db_table)} ({', '.join(columns)}) VALUES ({', '.join(['%s'] * len(columns))})"
    with connection.cursor() as cursor:
        cursor.executemany(statement, [row + rest for row in rows])
