from chatmemory.advisors.base import Advisor, Loader
from chatmemory.chat import ChatRequest, Next, Stream
from chatmemory.conf import options
from chatmemory.messages import Message
from chatmemory.notes import note
from chatmemory.recall.quoting import quote
from chatmemory.recall.searching import LABEL_CHARS, Search

KIND = "recalled messages"


class RecallAdvisor(Loader):
    """Adds the messages from before the window that the new one calls for."""

    order = 500

    def load(self, request: ChatRequest) -> ChatRequest:
        request.context.recalled, request.context.extra[KIND] = [], None  # of a load that went unused
        room = min(request.room, options().recall_budget_chars + LABEL_CHARS) - len(note(KIND, ""))
        if search := Search.start(request, request.text, room):
            if (messages := search.finish_if_quick()) is not None:
                return _with_recalled(request, messages)
            request.context.extra[KIND] = search  # a slow embedder is awaited without a thread
        return request

    async def before(self, request: ChatRequest) -> ChatRequest:
        search: Search | None = request.context.extra.pop(KIND, None)
        return _with_recalled(request, await search.finish()) if search else request

    def around(self, request: ChatRequest, call: Next) -> Stream:
        return Advisor.around(self, request, call) if request.context.extra.get(KIND) else call(request)


def _with_recalled(request: ChatRequest, messages: list[Message]) -> ChatRequest:
    request.context.recalled = messages
    return request.with_note(note(KIND, quote(messages, request))) if messages else request
