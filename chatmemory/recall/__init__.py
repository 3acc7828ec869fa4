"""Brings back messages that have left the window, by their words and their meaning. See docs/recall.md."""

from chatmemory.recall.indexing import drop, index, is_indexing, keep_live_vector, stale_conversations, unindex
from chatmemory.recall.searching import anticipate, search

__all__ = ["anticipate", "drop", "index", "is_indexing", "keep_live_vector", "search", "stale_conversations", "unindex"]
