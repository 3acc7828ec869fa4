from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, cast
from uuid import UUID

from rest_framework.exceptions import ValidationError
from rest_framework.views import APIView

from chatlog import reading
from chatlog.models import ChatLog
from chatmemory.memory import WindowMemory
from chatmemory.messages import merged
from soulmates import errors, services
from soulmates.api.fields import validated
from soulmates.api.serializers import LogPageSerializer, PageSerializer
from soulmates.formats.errors import BadFile, FileTooLarge
from soulmates.models import Soulmate

if TYPE_CHECKING:
    from aifriends.players.models import Player


class PlayerView(APIView):
    @property
    def player(self) -> "Player":
        return cast("Player", self.request.user)

    def soulmate(self, soulmate_id: int) -> Soulmate:
        return services.find(self.player, soulmate_id)


@contextmanager
def file_errors() -> Iterator[None]:
    try:
        yield
    except FileTooLarge as error:
        raise errors.FileTooLarge(str(error)) from None
    except BadFile as error:
        raise ValidationError({"file": str(error)}) from None


def log_page(conversation_id: UUID, query: object) -> dict[str, object]:
    # Looked at before the log, so that a turn that ends in between is in both rather than in neither.
    turn = reading.running(conversation_id)
    running = turn and {"turnId": turn.pk, "userMessage": reading.texts(turn).get(ChatLog.Speaker.USER, "")}
    logs, more = reading.page(conversation_id, **validated(PageSerializer, query))
    return LogPageSerializer({"logs": logs, "hasMore": more, "running": running}).data


def window(memory: WindowMemory, memory_id: str) -> list[dict[str, str]]:
    return [{"role": message.role, "content": message.content} for message in merged(memory.window(memory_id))]
