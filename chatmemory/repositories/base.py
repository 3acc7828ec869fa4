from abc import ABC, abstractmethod
from collections.abc import Sequence

from chatmemory.messages import Message


class Repository(ABC):
    """Where messages live. They come back in the order of saving, whatever their times say."""

    @abstractmethod
    def conversations(self, prefix: str = "") -> list[str]:
        """The ids of the conversations that hold messages."""

    @abstractmethod
    def last(self, conversation_id: str, count: int) -> list[Message]:
        """The newest `count` messages, oldest first."""

    @abstractmethod
    def turn(self, conversation_id: str, turn_id: str) -> list[Message]: ...

    @abstractmethod
    def append(self, conversation_id: str, messages: Sequence[Message]) -> None: ...

    @abstractmethod
    def delete_turn(self, conversation_id: str, turn_id: str) -> None: ...

    @abstractmethod
    def delete(self, conversation_id: str) -> None: ...
