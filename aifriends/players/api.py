from typing import Any, cast
from zoneinfo import available_timezones

from django.conf import settings
from django.db import transaction
from django.urls import path
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from aifriends.players import services
from aifriends.players.models import Player
from aifriends.privacy.erasure import erase_player
from soulmates.api.fields import Line, validated

TIME_ZONES = frozenset(available_timezones()) - {"localtime"}


class PreferencesSerializer(serializers.Serializer[Any]):
    nickname = Line(max_length=40, required=False, allow_blank=True)
    language = serializers.ChoiceField(settings.LANGUAGES, required=False)
    timeZone = serializers.CharField(source="time_zone", required=False, allow_blank=True)

    def validate_timeZone(self, value: str) -> str:
        if value and value not in TIME_ZONES:
            raise serializers.ValidationError(_("Give a time zone such as Asia/Seoul."))
        return value


class GuestSerializer(PreferencesSerializer):
    adult = serializers.BooleanField(write_only=True)

    def validate_adult(self, value: bool) -> bool:
        if self.initial_data["adult"] is not True:
            raise serializers.ValidationError(_("AI Friends is for adults only."))
        return value


class PlayerSerializer(PreferencesSerializer):
    playerId = serializers.UUIDField(source="id", read_only=True)
    guest = serializers.BooleanField(source="is_guest", read_only=True)
    openers = serializers.BooleanField(source="wants_openers", required=False)


class Guests(APIView):
    authentication_classes = ()
    permission_classes = ()
    throttle_scope = "guest"

    @extend_schema(
        request=GuestSerializer,
        responses={
            201: inline_serializer("NewGuest", {"playerId": serializers.UUIDField(), "token": serializers.CharField()})
        },
    )
    def post(self, request: Request) -> Response:
        """Creates a guest. The token is shown this once, and lasts 400 days from its last use."""
        fields = validated(GuestSerializer, request.data)
        del fields["adult"]
        with transaction.atomic():
            player = services.create_guest(**fields)
            return Response({"playerId": player.pk, "token": services.issue_token(player)}, status=201)


class Me(APIView):
    serializer_class = PlayerSerializer

    def get(self, request: Request) -> Response:
        return Response(PlayerSerializer(request.user).data)

    def patch(self, request: Request) -> Response:
        player = cast(Player, request.user)
        Player.objects.filter(pk=player.pk).update(**validated(PlayerSerializer, request.data, partial=True))
        player.refresh_from_db()
        return self.get(request)

    @extend_schema(responses={202: inline_serializer("ErasureStarted", {"receiptId": serializers.UUIDField()})})
    def delete(self, request: Request) -> Response:
        """Erases the player. Credentials stop working at once; /api/erasures/{receiptId} tells the rest."""
        return Response({"receiptId": erase_player(cast(Player, request.user)).pk}, status=202)


urlpatterns = [
    path("players/guest", Guests.as_view()),
    path("players/me", Me.as_view()),
]
