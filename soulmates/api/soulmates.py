"""Soulmates themselves, with their cards and portraits."""

import json
from typing import Any

from django.http import HttpResponse
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework.exceptions import NotFound
from rest_framework.fields import ChoiceField
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from soulmates import cards, services
from soulmates.api.base import PlayerView, file_errors
from soulmates.api.fields import validated
from soulmates.api.serializers import FileSerializer, Serializer, SoulmateSerializer
from soulmates.formats.cards import card_charx, card_json, card_png
from soulmates.formats.images import reencode_portrait

CARD_TYPES = {"json": "application/json", "png": "image/png", "charx": "application/zip"}


class CardQuery(Serializer):
    def get_fields(self) -> dict[str, Any]:  # `as` can't be an attribute's name
        return {
            "as": ChoiceField(list(CARD_TYPES), default="json"),
            "version": ChoiceField([1, 2, 3], default=3, help_text="Of a JSON card."),
        }


class Soulmates(PlayerView):
    @extend_schema(
        operation_id="soulmates_list",
        responses=inline_serializer("SoulmateList", {"soulmates": SoulmateSerializer(many=True)}),
    )
    def get(self, request: Request) -> Response:
        return Response({"soulmates": SoulmateSerializer(services.owned(self.player).order_by("pk"), many=True).data})

    @extend_schema(request=SoulmateSerializer, responses={201: SoulmateSerializer})
    def post(self, request: Request) -> Response:
        soulmate = services.create(self.player, **validated(SoulmateSerializer, request.data))
        return Response(SoulmateSerializer(soulmate).data, status=201)


class OneSoulmate(PlayerView):
    serializer_class = SoulmateSerializer

    def get(self, request: Request, soulmate_id: int) -> Response:
        return Response(SoulmateSerializer(self.soulmate(soulmate_id)).data)

    def patch(self, request: Request, soulmate_id: int) -> Response:
        soulmate = self.soulmate(soulmate_id)
        fields = validated(SoulmateSerializer, request.data, instance=soulmate, partial=True)
        return Response(SoulmateSerializer(services.edit(soulmate, **fields)).data)

    def delete(self, request: Request, soulmate_id: int) -> Response:
        """Erases the soulmate with its log and memory."""
        services.erase(self.soulmate(soulmate_id).conversation)
        return Response()


class StartOver(PlayerView):
    @extend_schema(request=None, responses=SoulmateSerializer)
    def post(self, request: Request, soulmate_id: int) -> Response:
        """Keeps the character, and erases log, memory, affection and badges."""
        return Response(SoulmateSerializer(services.start_over(self.soulmate(soulmate_id))).data)


class CardImport(PlayerView):
    parser_classes = (MultiPartParser,)

    @extend_schema(request=FileSerializer, responses={201: SoulmateSerializer})
    def post(self, request: Request) -> Response:
        """Makes a soulmate from a character card of up to 20 MB: V1, V2 or V3, as JSON, PNG or CHARX."""
        with file_errors():
            soulmate = cards.import_card(self.player, FileSerializer.read(request.data).read())
        return Response(SoulmateSerializer(soulmate).data, status=201)


class CardExport(PlayerView):
    enveloped = False

    @extend_schema(
        parameters=[CardQuery],
        responses={
            (200, media): OpenApiTypes.OBJECT if kind == "json" else OpenApiTypes.BINARY
            for kind, media in CARD_TYPES.items()
        },
    )
    def get(self, request: Request, soulmate_id: int) -> HttpResponse:
        """The character card, with no envelope."""
        soulmate, query = self.soulmate(soulmate_id), validated(CardQuery, request.query_params)
        kind, version = query["as"], query["version"]
        card = cards.as_card(soulmate)
        if kind == "json":
            content = json.dumps(card_json(card, version), ensure_ascii=False).encode()
        else:
            content = (card_png if kind == "png" else card_charx)(card, cards.portrait_of(soulmate))
        headers = {"Content-Disposition": content_disposition_header(True, f"soulmate-{soulmate.pk}.{kind}")}
        return HttpResponse(content, content_type=CARD_TYPES[kind], headers=headers)


class PortraitView(PlayerView):
    parser_classes = (MultiPartParser,)

    @extend_schema(responses={(200, "image/webp"): OpenApiTypes.BINARY})
    def get(self, request: Request, soulmate_id: int) -> HttpResponse:
        """The uploaded portrait, for its owner alone."""
        soulmate = self.soulmate(soulmate_id)
        if not soulmate.portrait_version:
            raise NotFound
        headers = {"Cache-Control": "private, max-age=3600", "Vary": "Authorization"}
        return HttpResponse(bytes(soulmate.portrait.webp), content_type="image/webp", headers=headers)

    @extend_schema(request=FileSerializer, responses={200: None})
    def post(self, request: Request, soulmate_id: int) -> Response:
        """Takes an image of up to 20 MB, and keeps a re-encoded copy without its metadata."""
        soulmate = self.soulmate(soulmate_id)
        with file_errors():
            services.set_portrait(soulmate, reencode_portrait(FileSerializer.read(request.data).read()))
        return Response()

    @extend_schema(responses={200: None})
    def delete(self, request: Request, soulmate_id: int) -> Response:
        services.set_portrait(self.soulmate(soulmate_id), None)
        return Response()
