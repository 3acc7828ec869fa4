"""A turn on the record: claimed in the log, and committed with ChatMemory in one transaction."""

from abc import abstractmethod
from contextlib import suppress
from typing import ClassVar

from django.db import IntegrityError, transaction

from chatlog import leases, reading
from chatlog.models import ChatLog, Conversation, Turn
from chatmemory import recall, rows
from chatmemory.chat import Reply
from chatmemory.masking import NEVER_STORED, mask
from chatmemory.memory import lasting_memory
from soulmates.care import notices
from soulmates.errors import AIUnavailable, GameError, lease_errors
from soulmates.turns.job import Earlier, Job, Payload

# What a commit writes. `forgotten` is not among them, since a reset may have set it meanwhile.
RESULT_FIELDS = [
    field.attname
    for field in Turn._meta.concrete_fields
    if field.name not in ("id", "conversation", "kind", "undone", "forgotten", "created_at")
]


class LoggedJob(Job):
    missing: ClassVar[type[GameError]]
    lease: leases.Lease
    turn: Turn

    @abstractmethod
    def begin(self) -> None:
        """Inside the claim's transaction: takes the lease, then calls `open_turn`."""

    @abstractmethod
    def prepare(self) -> None:
        """After the claim: builds `request`."""

    @abstractmethod
    def payload(self, turn: Turn, texts: dict[str, str]) -> Payload: ...

    def settle(self) -> None:
        """Inside the commit's transaction: applies the turn to the game."""

    def claim(self) -> Earlier | None:
        with lease_errors(self.missing):
            earlier = self._earlier()
            if earlier is None:
                recall.anticipate(self.text)
                try:
                    with rows.unflushed(), transaction.atomic():  # nothing is acknowledged before the commit
                        self.begin()
                except (leases.Taken, IntegrityError):
                    if (earlier := self._earlier()) is None:  # or its twin got in first
                        raise
        if earlier:
            return self.as_earlier(earlier)
        self.live_id = str(self.turn.pk)
        try:
            self.prepare()
            self.look_ahead()
        except Exception as error:
            self.fail(type(error).__name__)
            raise
        return None

    def _earlier(self) -> Turn | None:
        turn = rows.first(Turn, key=self.key) if self.key else None
        crashed = turn and turn.outcome == Turn.Outcome.PENDING and leases.close_abandoned([turn.conversation_id])
        return None if crashed else turn

    def as_earlier(self, turn: Turn) -> Earlier:
        if not rows.first(Conversation, pk=turn.conversation_id, is_erased=False):
            raise self.missing
        running = turn.outcome == Turn.Outcome.PENDING
        return Earlier(str(turn.pk), None if running else self.payload(turn, reading.texts(turn)))

    def open_turn(self, kind: Turn.Kind = Turn.Kind.CHAT, *, forgotten: bool = False) -> None:
        conversation_id = self.lease.conversation_id
        self.turn = rows.insert(Turn(conversation_id=conversation_id, kind=kind, key=self.key, forgotten=forgotten))
        self.texts: dict[str, str] = {}
        if kind == Turn.Kind.CHAT:
            self._log(ChatLog.Speaker.USER, self.text)

    def commit(self, reply: Reply) -> Payload:
        self.describe(self.turn, reply)
        try:
            with transaction.atomic():
                self.lease.release()
                self.settle()
                self._log(ChatLog.Speaker.AI, reply.text)
                if rows.save(self.turn, RESULT_FIELDS, forgotten=False):
                    lasting_memory().add(self.request.conversation_id, self.context.staged)
                else:  # memory was reset meanwhile, so this turn stays out of it
                    rows.save(self.turn, RESULT_FIELDS)
                notices.mark_shown(self.player, self.turn.notices)
        except leases.Gone:
            # An earlier try may have committed just before its connection broke.
            stored = Turn.objects.filter(pk=self.turn.pk, conversation__is_erased=False).first()
            if stored is None or stored.outcome == Turn.Outcome.FAILED:
                raise (AIUnavailable if stored else self.missing) from None
        return self.payload(self.turn, self.texts)

    def fail(self, reason: str) -> None:
        self.measure(self.turn, reason)
        self.turn.outcome, self.turn.key = Turn.Outcome.FAILED, None
        self.turn.affection_delta, self.turn.new_badges = 0, []
        with suppress(leases.Gone), transaction.atomic():
            self.lease.release()
            rows.save(self.turn, RESULT_FIELDS)

    def _log(self, speaker: ChatLog.Speaker, text: str) -> None:
        self.texts[speaker] = message = mask(text, NEVER_STORED)
        turn = self.turn
        rows.insert(ChatLog(conversation_id=turn.conversation_id, turn_id=turn.pk, speaker=speaker, message=message))
