"""The shapes of the API's requests and answers."""

from typing import IO, Any, get_args

from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from chatlog.models import ChatLog, Turn
from soulmates.api.fields import Id, Line, Text, validated
from soulmates.care import notices
from soulmates.models import MAX_NAME_CHARS, Soulmate
from soulmates.turns.reply import Emotion

MAX_MESSAGE_CHARS = 4000
MAX_PERSONA_CHARS = 2500  # leaves room for memory in a prompt of 8,000
MAX_CARD_PERSONA_CHARS = 200_000
MAX_PAGE = 200

Serializer = serializers.Serializer[Any]


def _words(source: str | None = None) -> serializers.ListField:
    return serializers.ListField(child=Line(max_length=200), max_length=30, required=False, source=source)


@extend_schema_field({"oneOf": [{"type": "string", "maxLength": 100}, {"type": "integer"}]})
class ImageId(serializers.Field[Any, Any, Any, Any]):
    def to_internal_value(self, data: Any) -> str | int:
        field = Id() if type(data) is int else Line(max_length=100, allow_blank=True)
        checked: str | int = field.run_validation(data)
        return checked

    def to_representation(self, value: str | int) -> str | int:
        return value


class TraitsSerializer(Serializer):
    gender = serializers.ChoiceField(Soulmate.Gender.values)
    personalityKeywords = _words("personality_keywords")
    hobbies = _words()
    speechStyles = _words("speech_styles")


class SoulmateSerializer(TraitsSerializer):
    id = serializers.IntegerField(read_only=True)
    name = Line(max_length=MAX_NAME_CHARS)
    description = Text(required=False, allow_blank=True)
    greeting = Text(required=False, allow_blank=True)
    characterImageId = ImageId(source="character_image_id", required=False, allow_null=True)
    affectionScore = serializers.IntegerField(source="affection_score", read_only=True)
    level = serializers.IntegerField(read_only=True)
    stage = serializers.CharField(read_only=True)
    badges = serializers.ListField(child=serializers.CharField(), read_only=True)
    createdAt = serializers.DateTimeField(source="created_at", read_only=True)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        current = self.instance or Soulmate()
        fields = {name: str(self.fields[name].source) for name in _PERSONA_FIELDS}
        values = {name: attrs.get(source, getattr(current, source)) for name, source in fields.items()}
        sizes = {name: len(value if isinstance(value, str) else ", ".join(value)) for name, value in values.items()}
        limit = MAX_CARD_PERSONA_CHARS if current.has_card else MAX_PERSONA_CHARS
        if sum(sizes.values()) > limit and not attrs.keys().isdisjoint(fields.values()):
            problem = _("Traits, description and greeting hold at most %(limit)d characters together.")
            raise serializers.ValidationError({max(sizes, key=sizes.__getitem__): problem % {"limit": limit}})
        return attrs


_PERSONA_FIELDS = ("personalityKeywords", "hobbies", "speechStyles", "description", "greeting")


class FileSerializer(Serializer):
    file = serializers.FileField()

    @classmethod
    def read(cls, data: Any) -> IO[bytes]:
        file: IO[bytes] = validated(cls, data)["file"]
        return file


class MessageSerializer(Serializer):
    soulmateId = Id()
    userMessage = Text(max_length=MAX_MESSAGE_CHARS)


class LastTurnSerializer(Serializer):
    turnId = Id(required=False, allow_null=True, help_text="Refuses with 409 unless this is the last turn.")


class RegenerateSerializer(LastTurnSerializer):
    soulmateId = Id()
    userMessage = Text(max_length=MAX_MESSAGE_CHARS, required=False, help_text="Edits the last message.")


class NoticeSerializer(Serializer):
    kind = serializers.CharField(help_text="ai_disclosure, crisis or masked")
    text = serializers.CharField()


class ReplySerializer(Serializer):
    aiMessage = serializers.CharField()
    choices = serializers.ListField(child=serializers.CharField())
    affectionDelta = serializers.IntegerField()
    emotion = serializers.ChoiceField(get_args(Emotion))
    notices = NoticeSerializer(many=True)


class TurnSerializer(ReplySerializer):
    id = serializers.IntegerField()
    soulmateId = serializers.IntegerField()
    userMessage = serializers.CharField(allow_blank=True)
    affectionScore = serializers.IntegerField()
    level = serializers.IntegerField()
    stage = serializers.CharField()
    newBadges = serializers.ListField(child=serializers.CharField())
    outcome = serializers.ChoiceField([outcome.value for outcome in Turn.SHOWN])
    remembered = serializers.BooleanField(help_text="The reply was given older memories.")


class PageSerializer(Serializer):
    size = serializers.IntegerField(min_value=1, default=50, help_text=f"More than {MAX_PAGE} gives {MAX_PAGE}.")
    before = Id(required=False)
    after = Id(required=False)
    search = Text(max_length=200, required=False, allow_blank=True)

    def validate_size(self, size: int) -> int:
        return min(size, MAX_PAGE)


class MessageLogSerializer(Serializer):
    id = serializers.IntegerField()
    speaker = serializers.ChoiceField(ChatLog.Speaker.values)
    message = serializers.CharField()
    createdAt = serializers.DateTimeField(source="created_at")
    turnId = serializers.IntegerField(source="turn_id")


class LogSerializer(MessageLogSerializer):
    kind = serializers.CharField(source="turn.kind")
    outcome = serializers.CharField(source="turn.outcome")
    choices = serializers.ListField(source="turn.choices", child=serializers.CharField())
    emotion = serializers.CharField(source="turn.emotion")
    affectionDelta = serializers.IntegerField(source="turn.affection_delta")
    notices = serializers.SerializerMethodField()
    forgotten = serializers.BooleanField(source="turn.forgotten")
    remembered = serializers.SerializerMethodField()

    @extend_schema_field(NoticeSerializer(many=True))
    def get_notices(self, row: ChatLog) -> list[dict[str, str]]:
        return notices.describe(row.turn.notices)

    def get_remembered(self, row: ChatLog) -> bool:
        return bool(row.turn.recalled)


class RunningSerializer(Serializer):
    turnId = serializers.IntegerField()
    userMessage = serializers.CharField(allow_blank=True)


class LogPageSerializer(Serializer):
    logs = LogSerializer(many=True)
    hasMore = serializers.BooleanField()
    running = RunningSerializer(allow_null=True, help_text="A turn whose reply is still on its way.")


class WindowSerializer(Serializer):
    role = serializers.CharField()
    content = serializers.CharField()
