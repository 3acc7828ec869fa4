"""Turns with a soulmate: a message, a regenerated reply, and the line that opens a chat after time away."""

from dataclasses import replace
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from chatlog import leases, reading
from chatlog.models import ChatLog, Turn
from chatmemory import book, forgetting, rows
from chatmemory.chat import Outcome, Reply
from chatmemory.masking import NEVER_STORED, mask
from chatmemory.messages import Role
from soulmates import memories, persona, prompts, relationship
from soulmates.care import notices
from soulmates.errors import AIUnavailable, NotLastTurn, SoulmateNotFound, TurnInProgress, lease_errors
from soulmates.models import Soulmate
from soulmates.turns.job import Payload
from soulmates.turns.logged import LoggedJob

AWAY = timedelta(hours=8)


def turn_payload(soulmate: Soulmate, turn: Turn, texts: dict[str, str]) -> Payload:
    return {
        "id": turn.pk,
        "soulmateId": soulmate.pk,
        "userMessage": texts.get(ChatLog.Speaker.USER, ""),
        "aiMessage": texts.get(ChatLog.Speaker.AI, ""),
        "choices": turn.choices,
        "emotion": turn.emotion,
        "affectionDelta": turn.affection_delta,
        "affectionScore": turn.affection_after,
        "level": relationship.level(turn.affection_after),
        "stage": relationship.stage_name(turn.affection_after),
        "newBadges": turn.new_badges,
        "outcome": turn.outcome,
        "notices": notices.describe(turn.notices),
        "remembered": bool(turn.recalled),
    }


class MessageJob(LoggedJob):
    missing = SoulmateNotFound
    replaced: Turn | None = None

    def __init__(self, soulmate: Soulmate, text: str, key: str = "") -> None:
        super().__init__(soulmate.player, text, key)
        self.soulmate = soulmate

    def begin(self) -> None:
        self.lease = leases.Lease.take(self.soulmate.conversation_id, self.lease_time)
        self.open_turn()

    def prepare(self) -> None:
        soulmate, card, replaced = self.soulmate, persona.card_of(self.soulmate), self.replaced
        score = replaced.affection_before if replaced else soulmate.affection_score
        notes = [persona.situation(self.player, score, soulmate.last_talked_at)]
        if card:
            notes += persona.card_notes(soulmate, card, self.text, replaced.pk if replaced else None)
        ids = {"turn_id": str(self.turn.pk), "replaces_turn": str(replaced.pk) if replaced else ""}
        self.request = self.build_request(soulmate, card, notes, conversation_id=soulmate.memory_id, **ids)

    def settle(self) -> None:
        soulmate = _current(self.soulmate)
        if self.replaced:
            _take_back(soulmate, self.replaced)
        with timezone.override(self.player.zone):
            relationship.advance(soulmate, self.turn)
        rows.save(soulmate, relationship.PROGRESS_FIELDS)

    def payload(self, turn: Turn, texts: dict[str, str]) -> Payload:
        soulmate = self.soulmate
        if turn.conversation_id != soulmate.conversation_id:  # the key was first used with another soulmate
            soulmate = Soulmate.objects.filter(conversation_id=turn.conversation_id).first() or soulmate
        return turn_payload(soulmate, turn, texts)


class RegenerateJob(MessageJob):
    """Replaces the last turn, with new text if some is given. The old turn stands until the new one commits."""

    def __init__(self, soulmate: Soulmate, text: str, key: str = "", turn_id: int | None = None) -> None:
        super().__init__(soulmate, text, key)
        self.expected_id = turn_id

    def begin(self) -> None:
        self.lease = leases.Lease.take(self.soulmate.conversation_id, self.lease_time)
        self.replaced = _last_turn(self.soulmate, self.expected_id)
        said = reading.texts(self.replaced).get(ChatLog.Speaker.USER)
        if said is None:
            raise NotLastTurn
        self.text = self.text or said
        self.repeats = mask(self.text, NEVER_STORED) == said
        self.open_turn(forgotten=self.replaced.forgotten and self.repeats)

    def settle(self) -> None:
        if self.replaced and self.repeats:
            book.hand_over_facts(self.soulmate.memory_id, str(self.replaced.pk), str(self.turn.pk))
        super().settle()

    def commit(self, reply: Reply) -> Payload:
        if self.replaced and self.replaced.outcome == Turn.Outcome.OK and reply.outcome == Outcome.FALLBACK:
            raise AIUnavailable
        return super().commit(reply)


class OpenerJob(MessageJob):
    """The soulmate speaks first. The model gets an instruction in the player's place, which is stored nowhere."""

    def __init__(self, soulmate: Soulmate) -> None:
        super().__init__(soulmate, "")

    def begin(self) -> None:
        self.lease = leases.Lease.take(self.soulmate.conversation_id, self.lease_time)
        self.soulmate.refresh_from_db(fields=["last_talked_at", "last_opener_at"])
        if not opener_is_due(self.soulmate):
            raise TurnInProgress  # another tab has just done it
        Soulmate.objects.filter(pk=self.soulmate.pk).update(last_opener_at=timezone.now())
        self.open_turn(Turn.Kind.OPENER)

    def prepare(self) -> None:
        super().prepare()
        self.request = replace(self.request, text=prompts.render("opener", self.player.spoken_language))

    def commit(self, reply: Reply) -> Payload:
        if reply.outcome != Outcome.OK:
            raise AIUnavailable
        self.context.staged = [message for message in self.context.staged if message.role == Role.ASSISTANT]
        return super().commit(reply)


def opener_is_due(soulmate: Soulmate) -> bool:
    """At most once a day, and only once the offer of a rebuild is settled."""
    now, talked, opened = timezone.now(), soulmate.last_talked_at, soulmate.last_opener_at
    if not soulmate.player.wants_openers or talked is None or now - talked < AWAY:
        return False
    if opened and now - opened < timedelta(days=1):
        return False
    return not memories.rebuild_is_offered(soulmate.conversation_id)


@transaction.atomic
@lease_errors()
def undo(soulmate: Soulmate, turn_id: int | None = None) -> None:
    lease = leases.Lease.take(soulmate.conversation_id, leases.BATCH_LEASE)
    current = _current(soulmate)
    _take_back(current, _last_turn(soulmate, turn_id))
    rows.save(current, relationship.PROGRESS_FIELDS)
    lease.release()


def _current(soulmate: Soulmate) -> Soulmate:
    """Read again under the conversation's lock, since another turn may have committed since the request began."""
    return rows.select(Soulmate, pk=soulmate.pk)[0]


def _last_turn(soulmate: Soulmate, expected_id: int | None) -> Turn:
    turn = reading.shown_turns(soulmate.conversation_id).last()
    if turn is None or turn.kind == Turn.Kind.GREETING or expected_id not in (None, turn.pk):
        raise NotLastTurn
    return turn


def _take_back(soulmate: Soulmate, turn: Turn) -> None:
    relationship.revert(soulmate, turn)
    Turn.objects.filter(pk=turn.pk).update(undone=True)
    if turn.outcome == Turn.Outcome.OK:
        forgetting.forget_turns(str(turn.conversation_id), [str(turn.pk)])
    else:
        forgetting.forget_facts(str(turn.conversation_id), str(turn.pk))
