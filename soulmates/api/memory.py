"""What a soulmate remembers, for its player to read and correct."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from chatlog import leases, reading
from chatmemory import book, rebuilding, recall
from chatmemory.conf import options
from chatmemory.memory import lasting_memory
from chatmemory.models import Fact
from soulmates import memories
from soulmates.api.base import PlayerView, window
from soulmates.api.fields import Line, Text, validated
from soulmates.api.serializers import MessageLogSerializer, Serializer, WindowSerializer
from soulmates.errors import FactNotFound, TurnNotFound, lease_errors
from soulmates.models import Soulmate


class FactSerializer(Serializer):
    id = serializers.IntegerField(read_only=True)
    text = Line(max_length=book.MAX_FACT_CHARS)
    pinned = serializers.BooleanField(required=False)
    quote = serializers.CharField(
        read_only=True, help_text="The player's words that it came from, if it was extracted."
    )
    saidAt = serializers.DateTimeField(source="said_at", read_only=True)


class SummarySerializer(Serializer):
    text = Text(max_length=book.MAX_SUMMARY_CHARS, allow_blank=True)


class MemorySerializer(Serializer):
    window = WindowSerializer(many=True)
    summary = serializers.CharField(allow_blank=True)
    facts = FactSerializer(many=True)
    indexing = serializers.BooleanField()
    restorable = serializers.BooleanField(help_text="The cleanup took its memory, and the log can rebuild it.")


class GivenSerializer(Serializer):
    messages = MessageLogSerializer(many=True)
    facts = FactSerializer(many=True)
    summary = serializers.BooleanField()


@contextmanager
def editing(soulmate: Soulmate) -> Iterator[None]:
    """Locks the conversation, so that an edit can't outlive its erasure."""
    try:
        with lease_errors(), transaction.atomic():
            leases.lock(soulmate.conversation_id)
            yield
    except book.BookFull as error:
        raise serializers.ValidationError({error.field: str(error)}) from None
    except Fact.DoesNotExist:
        raise FactNotFound from None


class Memory(PlayerView):
    serializer_class = MemorySerializer

    def get(self, request: Request, soulmate_id: int) -> Response:
        soulmate, long_term = self.soulmate(soulmate_id), options().long_term
        state = {
            "window": window(lasting_memory(), soulmate.memory_id),
            "summary": book.summary(soulmate.memory_id),
            "facts": book.facts(soulmate.memory_id),
            "indexing": long_term and recall.is_indexing(soulmate.memory_id),
            "restorable": memories.rebuild_is_offered(soulmate.conversation_id),
        }
        return Response(MemorySerializer(state).data)

    def delete(self, request: Request, soulmate_id: int) -> Response:
        """The soulmate forgets everything. The log and affection stay."""
        memories.forget_everything(self.soulmate(soulmate_id).conversation_id)
        return Response()


class Facts(PlayerView):
    @extend_schema(request=FactSerializer, responses={201: FactSerializer})
    def post(self, request: Request, soulmate_id: int) -> Response:
        soulmate, fields = self.soulmate(soulmate_id), validated(FactSerializer, request.data)
        with editing(soulmate):
            return Response(FactSerializer(book.add_fact(soulmate.memory_id, **fields)).data, status=201)


class OneFact(PlayerView):
    serializer_class = FactSerializer

    def patch(self, request: Request, soulmate_id: int, fact_id: int) -> Response:
        soulmate, fields = self.soulmate(soulmate_id), validated(FactSerializer, request.data, partial=True)
        with editing(soulmate):
            return Response(FactSerializer(book.change_fact(soulmate.memory_id, fact_id, **fields)).data)

    def delete(self, request: Request, soulmate_id: int, fact_id: int) -> Response:
        """Also forgets the turn that the fact came from, so that it can't return."""
        memories.delete_fact(self.soulmate(soulmate_id).conversation_id, fact_id)
        return Response()


class SummaryView(PlayerView):
    @extend_schema(request=SummarySerializer, responses=SummarySerializer)
    def put(self, request: Request, soulmate_id: int) -> Response:
        """Corrects the summary."""
        soulmate, text = self.soulmate(soulmate_id), validated(SummarySerializer, request.data)["text"]
        with editing(soulmate):
            book.correct_summary(soulmate.memory_id, text)
        return Response({"text": book.summary(soulmate.memory_id)})


class TurnMemory(PlayerView):
    serializer_class = GivenSerializer

    def get(self, request: Request, soulmate_id: int, turn_id: int) -> Response:
        """The memories that this turn's reply was given."""
        turn = reading.shown_turns(self.soulmate(soulmate_id).conversation_id).filter(pk=turn_id).first()
        if turn is None:
            raise TurnNotFound
        return Response(GivenSerializer(memories.given(turn)).data)

    def delete(self, request: Request, soulmate_id: int, turn_id: int) -> Response:
        """The soulmate forgets this turn. The log keeps it."""
        memories.forget_turn(self.soulmate(soulmate_id).conversation_id, turn_id)
        return Response()


class Restore(PlayerView):
    @extend_schema(request=None, responses=inline_serializer("Restored", {"restored": serializers.IntegerField()}))
    def post(self, request: Request, soulmate_id: int) -> Response:
        """Rebuilds memory from the log. What the player made the soulmate forget stays forgotten."""
        return Response({"restored": memories.rebuild(self.soulmate(soulmate_id).conversation_id)})

    @extend_schema(responses={200: None})
    def delete(self, request: Request, soulmate_id: int) -> Response:
        """Declines the offer of a rebuild."""
        rebuilding.decline(self.soulmate(soulmate_id).memory_id)
        return Response()
