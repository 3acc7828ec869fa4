from chatmemory.models.book import Fact, Summary
from chatmemory.models.conversation import Conversation, StoredMessage
from chatmemory.models.index import MessageVector, MessageWords

__all__ = ["Conversation", "Fact", "MessageVector", "MessageWords", "StoredMessage", "Summary"]
