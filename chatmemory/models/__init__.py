from chatmemory.models.book import Fact, Summary
from chatmemory.models.conversation import Conversation, StoredMessage

__all__ = ["Conversation", "Fact", "StoredMessage", "Summary"]
