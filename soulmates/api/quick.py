"""Quick chat: conversations with no soulmate."""

from typing import TYPE_CHECKING, Any
from uuid import UUID

from django.db.models import OuterRef, Subquery
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.authentication import BaseAuthentication, SessionAuthentication
from rest_framework.request import Request
from rest_framework.response import Response

from chatlog.models import ChatLog, Conversation, Turn
from chatmemory.memory import ephemeral_memory, lasting_memory
from soulmates import memories, services
from soulmates.api import serializers as shapes
from soulmates.api.base import PlayerView, log_page, window
from soulmates.api.deferred import Deferred
from soulmates.api.fields import Line, Text, validated
from soulmates.api.playing import EVENTS, KEY, TurnView
from soulmates.errors import ConversationNotFound
from soulmates.turns import offrecord, quick

if TYPE_CHECKING:
    from aifriends.players.models import Player

MAX_LISTED = 200


class QuickMessageSerializer(shapes.Serializer):
    message = Text(max_length=shapes.MAX_MESSAGE_CHARS)
    mood = Line(max_length=100, required=False, allow_blank=True, allow_null=True)
    conversationId = Text(required=False, allow_blank=True, allow_null=True, help_text="Blank starts a conversation.")
    offTheRecord = serializers.BooleanField(required=False, allow_null=True)


class QuickReplySerializer(shapes.Serializer):
    conversationId = serializers.UUIDField()
    turnId = serializers.IntegerField(allow_null=True, help_text="Null off the record.")
    reply = shapes.ReplySerializer()
    outcome = serializers.CharField()
    notices = shapes.NoticeSerializer(many=True)


class SessionSerializer(shapes.Serializer):
    conversationId = serializers.UUIDField(source="pk")
    firstMessage = serializers.CharField(source="first_message")
    lastActiveAt = serializers.DateTimeField(source="last_active_at")


def find(player: "Player", given_id: str) -> Conversation | UUID:
    """The conversation, or only its id if it is off the record."""
    try:
        conversation_id = UUID(given_id)
    except ValueError:
        raise ConversationNotFound from None
    if conversation := quick.conversations(player).filter(pk=conversation_id).first():
        return conversation
    if offrecord.exists(player.pk, conversation_id):
        return conversation_id
    raise ConversationNotFound


class QuickTurnView(TurnView):
    def say(self, data: Any) -> Deferred:
        sent = validated(QuickMessageSerializer, data)
        found = find(self.player, sent["conversationId"]) if sent.get("conversationId") else None
        if isinstance(found, Conversation) and sent.get("offTheRecord"):
            raise serializers.ValidationError(
                {"offTheRecord": _("This conversation is on the record. Start a new one.")}
            )
        job = offrecord.OffRecordJob if isinstance(found, UUID) or sent.get("offTheRecord") else quick.QuickJob
        conversation_id = found.pk if isinstance(found, Conversation) else found
        mood = sent.get("mood") or ""
        return self.play(job(self.player, sent["message"], self.key, conversation_id=conversation_id, mood=mood))


class QuickChat(QuickTurnView):
    http_method_names = ["get", "post"]  # a HEAD must not play a turn

    def get_authenticators(self) -> list[BaseAuthentication]:
        """A GET has no CSRF check, so a cookie would let any site's link speak for the player."""
        by_link = getattr(self.request, "method", None) == "GET"
        return [way for way in super().get_authenticators() if not (by_link and isinstance(way, SessionAuthentication))]

    @extend_schema(request=QuickMessageSerializer, responses=QuickReplySerializer, parameters=[KEY])
    def post(self, request: Request) -> Deferred:
        return self.say(request.data)

    @extend_schema(responses=QuickReplySerializer, parameters=[QuickMessageSerializer, KEY])
    def get(self, request: Request) -> Deferred:
        """The same for curl, with a bearer token only."""
        return self.say(request.query_params)


class QuickStream(QuickTurnView):
    streams = True

    @extend_schema(request=QuickMessageSerializer, responses=EVENTS, parameters=[KEY])
    def post(self, request: Request) -> Deferred:
        return self.say(request.data)


class Sessions(PlayerView):
    @extend_schema(
        operation_id="chat_soulmate_sessions_list",
        responses=inline_serializer("SessionList", {"sessions": SessionSerializer(many=True)}),
    )
    def get(self, request: Request) -> Response:
        """The 200 latest conversations on the record."""
        said = ChatLog.objects.filter(conversation=OuterRef("pk"), turn__outcome__in=Turn.SHOWN).order_by("pk")
        rows = quick.conversations(self.player).annotate(first_message=Subquery(said.values("message")[:1]))
        latest = rows.filter(first_message__isnull=False).order_by("-last_active_at")[:MAX_LISTED]
        return Response({"sessions": SessionSerializer(latest, many=True).data})


class Session(PlayerView):
    @extend_schema(responses=shapes.WindowSerializer(many=True), operation_id="chat_soulmate_sessions_window")
    def get(self, request: Request, conversation_id: str) -> Response:
        """The window."""
        found = find(self.player, conversation_id)
        if isinstance(found, UUID):
            return Response(window(ephemeral_memory(), offrecord.memory_id(self.player.pk, found)))
        return Response(window(lasting_memory(), found.memory_id))

    @extend_schema(responses={200: None})
    def delete(self, request: Request, conversation_id: str) -> Response:
        """Empties its memory. The id stays usable."""
        found = find(self.player, conversation_id)
        if isinstance(found, UUID):
            offrecord.empty(self.player.pk, found)
        else:
            memories.forget_everything(found.pk)
        return Response()


class SessionLogs(PlayerView):
    @extend_schema(parameters=[shapes.PageSerializer], responses=shapes.LogPageSerializer)
    def get(self, request: Request, conversation_id: str) -> Response:
        return Response(log_page(self._on_the_record(conversation_id).pk, request.query_params))

    @extend_schema(responses={200: None})
    def delete(self, request: Request, conversation_id: str) -> Response:
        """Erases the conversation: log, memory and id."""
        services.erase(self._on_the_record(conversation_id))
        return Response()

    def _on_the_record(self, conversation_id: str) -> Conversation:
        found = find(self.player, conversation_id)
        if isinstance(found, UUID):
            raise ConversationNotFound
        return found
