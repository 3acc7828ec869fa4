"""How a model call fails. Messages name the cause, and never quote a prompt, a reply or a key."""


class ModelError(Exception):
    """The provider failed in a way that another attempt would repeat."""


class Unavailable(ModelError):
    """A 429, a 5xx, a lost connection or a stream that broke off: worth another attempt."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class KeyRejected(ModelError):
    pass


class TooSlow(ModelError):
    pass


class Busy(ModelError):
    """The call was not made, or gave way to another, because the model has too much to do."""


class ContextOverflow(ModelError):
    """The prompt does not fit the model's context."""


class Refused(ModelError):
    """The provider's safety filter stopped the prompt or the reply."""


class UnusableReply(ModelError):
    """The reply is empty, cut off at the token limit, or not the JSON that was asked for."""
