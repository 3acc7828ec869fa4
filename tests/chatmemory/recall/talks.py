"""Conversations to recall from, and a small embedder that knows a few topics."""

import asyncio
from datetime import UTC, datetime, timedelta

import numpy as np

from chatmemory import recall
from chatmemory.advisors.recall import RecallAdvisor
from chatmemory.chat import ChatRequest
from chatmemory.embeddings import Embedder
from chatmemory.errors import Unavailable
from chatmemory.memory import lasting_memory
from chatmemory.messages import Message, Role

START = datetime(2025, 5, 5, 20, tzinfo=UTC)
TOPICS = ("shrimp gambas", "cello orchestra", "weather")


class Topical(Embedder):
    """Words of one topic share a direction. EMBEDDING_MODEL gives the number of dimensions."""

    def __init__(self, options):
        super().__init__()
        self.name = options.embedding_model or "8"
        self.width, self.texts, self.down, self.meanwhile = int(self.name), [], False, lambda: None

    def _load(self):
        pass

    def _embed(self, texts, query):
        if self.down:
            raise Unavailable("down")
        self.texts += texts
        self.meanwhile()
        vectors = np.full((len(texts), self.width), 0.1, np.float32)
        for row, text in zip(vectors, texts, strict=True):
            row[: len(TOPICS)] += [any(word in text for word in topic.split()) for topic in TOPICS]
        return vectors


TOPICAL = f"{__name__}.Topical"


def say(*texts, conversation="c", turn="", at=START):
    """Stores the texts as the user's and the assistant's in turn."""
    messages = [
        Message(Role.ASSISTANT if n % 2 else Role.USER, text, turn_id=turn or f"{at}-{n // 2}", said_at=at)
        for n, text in enumerate(texts)
    ]
    lasting_memory().add(conversation, messages)


def chatter(turns=30, conversation="c", days=100):
    texts = [f"weather report {n}" for n in range(2 * turns)]
    say(*texts, conversation=conversation, at=START + timedelta(days))


def index(conversation="c"):
    while recall.index(conversation):
        pass


def request_for(text, conversation="c", **fields):
    window = lasting_memory().window(conversation, without_turn=fields.get("replaces_turn", ""))
    request = ChatRequest(conversation_id=conversation, text=text, history=tuple(window), **fields)
    request.context.window_start = window[0].sequence if window else None
    return request


def advise(text, **fields):
    advisor = RecallAdvisor()
    return asyncio.run(advisor.before(advisor.load(request_for(text, **fields))))


def recalled(text, **fields):
    return [message.content for message in advise(text, **fields).context.recalled]
