from typing import Any, cast
from uuid import UUID

from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from aifriends.players.models import Player
from aifriends.privacy.export import export_response
from aifriends.privacy.models import Erasure


class ReceiptSerializer(serializers.Serializer[Any]):
    status = serializers.ChoiceField(["pending", "done"])


class Export(APIView):
    enveloped = False

    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request) -> StreamingHttpResponse:
        """Downloads everything held about the player, less credentials."""
        return export_response(cast(Player, request.user))


class Receipt(APIView):
    authentication_classes = ()
    permission_classes = ()
    serializer_class = ReceiptSerializer

    def get(self, request: Request, receipt_id: UUID) -> Response:
        """Says whether an erasure has finished."""
        return Response(ReceiptSerializer(get_object_or_404(Erasure, pk=receipt_id)).data)
