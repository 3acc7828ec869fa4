from chatmemory.advisors.base import Advisor
from chatmemory.chat import ChatRequest
from chatmemory.conf import options
from chatmemory.notes import note
from chatmemory.recall.quoting import quote
from chatmemory.recall.searching import LABEL_CHARS, recollect

KIND = "recalled messages"


class RecallAdvisor(Advisor):
    """Adds the messages from before the window that the new one calls for."""

    order = 500

    async def before(self, request: ChatRequest) -> ChatRequest:
        room = min(request.room, options().recall_budget_chars + LABEL_CHARS) - len(note(KIND, ""))
        request.context.recalled = await recollect(request, request.text, room)
        if not request.context.recalled:
            return request
        return request.with_note(note(KIND, quote(request.context.recalled, request)))
