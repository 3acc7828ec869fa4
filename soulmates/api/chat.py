"""Chatting with a soulmate, and its log."""

import functools

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.utils.translation import get_language
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from chatlog import leases, reading
from chatlog.models import Turn
from soulmates import histories
from soulmates.api import serializers as shapes
from soulmates.api.base import PlayerView, file_errors, log_page
from soulmates.api.deferred import Deferred
from soulmates.api.fields import validated
from soulmates.api.playing import EVENTS, KEY, TurnView
from soulmates.errors import AIUnavailable, TurnNotFound
from soulmates.turns import runner
from soulmates.turns.job import Earlier
from soulmates.turns.soulmate import MessageJob, OpenerJob, RegenerateJob, opener_is_due, turn_payload, undo


@functools.cache
def _message_reader(language: str | None) -> shapes.MessageSerializer:
    """Building one costs more than using it. One a language, since it keeps its messages once translated."""
    return shapes.MessageSerializer()


@extend_schema(request=shapes.MessageSerializer, responses=shapes.TurnSerializer, parameters=[KEY])
class Chat(TurnView):
    def post(self, request: Request) -> Deferred:
        """Plays one turn."""
        sent = _message_reader(get_language()).run_validation(request.data)
        return self.play(MessageJob(self.soulmate(sent["soulmateId"]), sent["userMessage"], self.key))


@extend_schema(responses=EVENTS)
class ChatStream(Chat):
    streams = True


@extend_schema(request=shapes.RegenerateSerializer, responses=shapes.TurnSerializer, parameters=[KEY])
class Regenerate(TurnView):
    def post(self, request: Request) -> Deferred:
        """Replaces the last reply, with its affection and badges. If the model fails, the old one stands."""
        sent = validated(shapes.RegenerateSerializer, request.data)
        soulmate = self.soulmate(sent["soulmateId"])
        return self.play(RegenerateJob(soulmate, sent.get("userMessage", ""), self.key, sent.get("turnId")))


@extend_schema(responses=EVENTS)
class RegenerateStream(Regenerate):
    streams = True


class Opener(TurnView):
    streams = True

    @extend_schema(request=None, responses={**EVENTS, (200, "application/json"): {"nullable": True}})
    def post(self, request: Request, soulmate_id: int) -> Deferred | Response:
        """Call it when the player opens the chat. After time away the soulmate speaks first; otherwise data is null."""
        soulmate = self.soulmate(soulmate_id)
        return self.play(OpenerJob(soulmate)) if opener_is_due(soulmate) else Response()


class PickUp(TurnView):
    streams = True
    throttle_scope = ""

    @extend_schema(responses=EVENTS)
    def get(self, request: Request, soulmate_id: int, turn_id: int) -> Deferred:
        """Picks a reply up again, from its start. From another server process it arrives whole, once it is stored."""
        soulmate, language = self.soulmate(soulmate_id), self.player.spoken_language

        def look() -> Earlier:
            turn = Turn.objects.filter(pk=turn_id, conversation_id=soulmate.conversation_id, undone=False).first()
            if turn is None:
                raise TurnNotFound
            if turn.outcome in Turn.SHOWN:
                return Earlier(str(turn_id), turn_payload(soulmate, turn, reading.texts(turn)))
            if turn.outcome == Turn.Outcome.FAILED or leases.close_abandoned([turn.conversation_id]):
                raise AIUnavailable
            return Earlier(str(turn_id), None)

        earlier = look()
        return self.answer(lambda: runner.follow(earlier, look, language))


class LastTurn(PlayerView):
    @extend_schema(parameters=[shapes.LastTurnSerializer], responses={200: shapes.SoulmateSerializer})
    def delete(self, request: Request, soulmate_id: int) -> Response:
        """Undoes the last turn, and all that was derived from it."""
        soulmate = self.soulmate(soulmate_id)
        undo(soulmate, validated(shapes.LastTurnSerializer, request.data or request.query_params).get("turnId"))
        return Response(shapes.SoulmateSerializer(self.soulmate(soulmate_id)).data)


class Logs(PlayerView):
    @extend_schema(parameters=[shapes.PageSerializer], responses=shapes.LogPageSerializer)
    def get(self, request: Request, soulmate_id: int) -> Response:
        """The newest `size` messages, oldest first."""
        return Response(log_page(self.soulmate(soulmate_id).conversation_id, request.query_params))


class HistoryImport(PlayerView):
    parser_classes = (MultiPartParser,)

    @extend_schema(
        request=shapes.FileSerializer,
        responses={201: inline_serializer("Imported", {"imported": serializers.IntegerField()})},
    )
    def post(self, request: Request, soulmate_id: int) -> Response:
        """Adds a SillyTavern chat of up to 50 MB to log and memory."""
        soulmate = self.soulmate(soulmate_id)
        with file_errors():
            count = histories.import_history(soulmate, shapes.FileSerializer.read(request.data))
        return Response({"imported": count}, status=201)

    @extend_schema(
        responses=inline_serializer("Progress", {name: serializers.IntegerField() for name in ("done", "total")})
    )
    def get(self, request: Request, soulmate_id: int) -> Response:
        """How many messages of a running import are stored. Both numbers are 0 when none runs."""
        return Response(histories.progress(self.soulmate(soulmate_id)))


class HistoryExport(PlayerView):
    @extend_schema(responses={(200, "application/jsonl"): str})
    def get(self, request: Request, soulmate_id: int) -> StreamingHttpResponse:
        """The log as a SillyTavern chat."""
        soulmate = self.soulmate(soulmate_id)
        headers = {"Content-Disposition": content_disposition_header(True, f"chat-{soulmate.pk}.jsonl")}
        return StreamingHttpResponse(
            histories.export_history(soulmate), content_type="application/jsonl", headers=headers
        )
