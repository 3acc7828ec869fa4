"""What the game refuses, or fails at. The API's error code is `default_code`."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import InterfaceError, OperationalError
from django.utils.translation import gettext_lazy as _
from redis import RedisError
from rest_framework.exceptions import APIException

from chatlog import leases
from chatmemory import errors as model

STORAGE_ERRORS = (OperationalError, InterfaceError, RedisError)


class GameError(APIException):
    wait = 0  # seconds, for Retry-After

    def as_dict(self) -> dict[str, object]:
        fields: dict[str, object] = {"status": self.status_code, "code": self.default_code, "message": str(self.detail)}
        return fields | {"retryAfter": self.wait} if self.wait else fields


class SoulmateNotFound(GameError):
    status_code, default_code = 404, "SOULMATE_NOT_FOUND"
    default_detail = _("There is no such soulmate.")


class ConversationNotFound(GameError):
    status_code, default_code = 404, "CONVERSATION_NOT_FOUND"
    default_detail = _("There is no such conversation. One that is off the record ends an hour after its last message.")


class TurnNotFound(GameError):
    status_code, default_code = 404, "TURN_NOT_FOUND"
    default_detail = _("There is no such message.")


class FactNotFound(GameError):
    status_code, default_code = 404, "FACT_NOT_FOUND"
    default_detail = _("There is no such fact.")


class TurnInProgress(GameError):
    status_code, default_code = 409, "TURN_IN_PROGRESS"
    default_detail = _("A reply is still on its way. Please wait for it.")


class NotLastTurn(GameError):
    status_code, default_code = 409, "NOT_LAST_TURN"
    default_detail = _("Only your last message can be changed or taken back.")


class TooManySoulmates(GameError):
    status_code, default_code = 409, "TOO_MANY_SOULMATES"


class FileTooLarge(GameError):
    status_code, default_code = 413, "TOO_LARGE"


class InternalError(GameError):
    status_code, default_code = 500, "INTERNAL_ERROR"
    default_detail = _("Something went wrong on our side. Please try again.")


class AIUnavailable(GameError):
    status_code, default_code = 502, "AI_UNAVAILABLE"
    default_detail = _("The AI didn't answer. Please try again.")


class AIServiceError(GameError):
    status_code, default_code = 502, "AI_SERVICE_ERROR"
    default_detail = _("The AI service turned this server away. Its operator has to check the settings.")


class RequestTimeout(GameError):
    status_code, default_code = 502, "REQUEST_TIMEOUT"
    default_detail = _("The AI took too long to answer. Please try again.")


class AIBusy(GameError):
    status_code, default_code = 503, "AI_BUSY"
    default_detail = _("Many people are chatting right now. Please try again in a moment.")
    wait = 10


class StorageUnavailable(GameError):
    status_code, default_code = 503, "STORAGE_UNAVAILABLE"
    default_detail = _("The server can't reach or write its data right now. Please try again shortly.")
    wait = 10


def for_model_error(error: model.ModelError) -> GameError:
    kinds = {model.KeyRejected: AIServiceError, model.TooSlow: RequestTimeout, model.Busy: AIBusy}
    return next((kind for cause, kind in kinds.items() if isinstance(error, cause)), AIUnavailable)()


@contextmanager
def lease_errors(missing: type[GameError] = SoulmateNotFound) -> Iterator[None]:
    try:
        yield
    except leases.Taken:
        raise TurnInProgress from None
    except leases.Gone:
        raise missing from None
