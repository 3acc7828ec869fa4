from typing import Any

from django.db import transaction
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from aifriends.players.models import Player
from aifriends.support.models import Report
from chatlog import leases
from chatlog.models import Turn
from soulmates.api.base import PlayerView
from soulmates.api.fields import Id, validated
from soulmates.errors import TurnNotFound, lease_errors


class ReportSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(read_only=True)
    turnId = Id(source="turn_id")
    reason = serializers.ChoiceField(Report.Complaint.choices)


@transaction.atomic
@lease_errors(TurnNotFound)
def file_report(player: Player, *, turn_id: int, reason: str) -> Report:
    shown = Turn.objects.filter(pk=turn_id, conversation__player=player, outcome__in=Turn.SHOWN, undone=False)
    conversation_id = shown.values_list("conversation_id", flat=True).first()
    if conversation_id is None:
        raise TurnNotFound
    leases.lock(conversation_id)  # so that a report can't outlive an erasure
    return Report.objects.get_or_create(turn_id=turn_id, defaults={"reason": reason})[0]


class Reports(PlayerView):
    @extend_schema(request=ReportSerializer, responses={201: ReportSerializer})
    def post(self, request: Request) -> Response:
        """Asks staff to review one of your replies. Reporting it again returns the first report."""
        report = file_report(self.player, **validated(ReportSerializer, request.data))
        return Response(ReportSerializer(report).data, status=201)
