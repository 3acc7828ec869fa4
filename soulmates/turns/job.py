"""What every kind of turn shares."""

import hashlib
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.utils.translation import gettext as _

from chatlog.models import Turn
from chatmemory.chat import ChatRequest, Context, Reply
from chatmemory.client import get_client
from chatmemory.conf import options
from chatmemory.masking import mask
from chatmemory.notes import note
from chatmemory.providers import get_provider
from soulmates import persona, prompts
from soulmates.care import notices
from soulmates.care.crisis import Screening
from soulmates.formats.cards import Card
from soulmates.models import Soulmate
from soulmates.turns.reply import SoulmateReply

if TYPE_CHECKING:
    from aifriends.players.models import Player

Payload = dict[str, Any]

COMMIT_MARGIN = timedelta(seconds=8)
CHARS_BESIDES_RECALL = 4900  # with the default recall budget, a prompt stays under 8,000


@dataclass(frozen=True)
class Earlier:
    """The turn that a repeated request stands for: its result, or None while it runs."""

    live_id: str
    payload: Payload | None


class Job(ABC):
    """Its methods block, and run on the database pool in the player's language."""

    live_id: str  # names the running turn within this process; set by `claim`
    request: ChatRequest  # set by `claim`
    screening: Screening | None  # set by `claim`; None without a message

    def __init__(self, player: "Player", text: str, key: str = "") -> None:
        self.player, self.text, self.language = player, text, player.spoken_language
        scope = f"{player.pk} {type(self).__name__} {key}"
        self.key = hashlib.sha256(scope.encode()).hexdigest() if key else None
        self.lease_time = timedelta(seconds=options().timeout) + COMMIT_MARGIN
        self.context = Context()
        self.crisis = False

    @abstractmethod
    def claim(self) -> Earlier | None:
        """Takes the conversation and returns None, or returns the turn that already has this key."""

    @abstractmethod
    def commit(self, reply: Reply) -> Payload:
        """Stores all of the turn or none of it. Safe to call again after an error."""

    @abstractmethod
    def fail(self, reason: str) -> None:
        """Frees the conversation and the key."""

    def build_request(self, soulmate: Soulmate, card: Card | None, notes: list[str], **fields: Any) -> ChatRequest:
        request = ChatRequest(
            text=self.text,
            system=persona.system_message(soulmate, card),
            notes=tuple(notes),
            schema=SoulmateReply,
            user_name=self.player.nickname or "User",
            assistant_name=soulmate.name,
            time_zone=self.player.zone,
            fallback_text=_("Sorry, I lost my train of thought for a moment. Could you say that again?"),
            blocked_text=_("I'd rather not talk about that. Shall we talk about something else?"),
            stage=True,
            context=self.context,
            **fields,
        )
        return (
            request if card else replace(request, max_extra_chars=CHARS_BESIDES_RECALL + options().recall_budget_chars)
        )

    def look_ahead(self) -> None:
        """The last step of a claim. Doing it on the same thread brings the first word a few milliseconds sooner."""
        self.screening = Screening(mask(self.text)) if self.text else None
        get_client().preload(self.request)

    def expect_crisis(self) -> None:
        """Whatever the model then does, the player gets a supportive answer."""
        self.crisis = True
        comfort = _("I'm really glad you told me. What you feel matters, and you deserve someone by your side in this.")
        request = self.request.with_note(note("situation", prompts.render("crisis", self.player.spoken_language)))
        self.request = replace(request, fallback_text=comfort, blocked_text=comfort)

    def notice_kinds(self) -> list[str]:
        return notices.kinds(self.player, self.text, crisis=self.crisis, masked=self.context.masked)

    def describe(self, turn: Turn, reply: Reply) -> None:
        """Writes the reply's outcome and effects on the turn, without saving it."""
        turn.outcome = reply.outcome
        if isinstance(parsed := reply.parsed, SoulmateReply):
            self.crisis |= parsed.selfHarmRisk and not get_provider().demo  # the demo model's flag is noise
            turn.choices, turn.emotion = parsed.choices, parsed.emotion
            turn.affection_delta = max(0, parsed.affectionDelta) if self.crisis else parsed.affectionDelta
        self.measure(turn, self.context.error)

    def measure(self, turn: Turn, error: str) -> None:
        context = self.context
        recalled = {
            "messages": [[message.turn_id, message.role] for message in context.recalled],
            "facts": context.fact_ids,
            "summary": context.used_summary,
        }
        turn.recalled = {kind: ids for kind, ids in recalled.items() if ids}
        turn.crisis, turn.notices, turn.error = self.crisis, self.notice_kinds(), error[:200]
        turn.model, turn.prompt_version, turn.model_calls = context.model[-200:], settings.PROMPT_VERSION, context.calls
        turn.prompt_tokens, turn.completion_tokens = context.prompt_tokens, context.completion_tokens
        turn.first_word_ms, turn.total_ms = context.first_word_ms, context.total_ms
