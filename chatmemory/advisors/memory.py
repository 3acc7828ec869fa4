from contextlib import aclosing
from dataclasses import replace

from chatmemory.advisors.base import Loader
from chatmemory.chat import ChatRequest, Next, Outcome, Reply, Stream
from chatmemory.memory import WindowMemory, ephemeral_memory, lasting_memory
from chatmemory.messages import Message, Role
from chatmemory.threads import in_thread


class MemoryAdvisor(Loader):
    """Loads the window before the call, and saves the message with its reply after it: both or neither.

    Tool steps are not saved. Their results may copy older messages, which must stay deletable.
    """

    order = 400

    def __init__(self, memory: WindowMemory | None = None) -> None:
        self.memory = memory

    def load(self, request: ChatRequest) -> ChatRequest:
        memory = self._memory_for(request)
        window = memory.window(request.conversation_id, without_turn=request.replaces_turn)
        request.context.window_start = window[0].sequence if window else None
        system = request.system or "".join(message.content for message in memory.system(request.conversation_id))
        return replace(request, system=system, history=(*window, *request.history))

    async def around(self, request: ChatRequest, call: Next) -> Stream:
        reply = None
        async with aclosing(call(request)) as events:
            async for event in events:
                reply = event
                yield event
        # Not reached if an outer advisor has turned the reply down.
        if isinstance(reply, Reply) and reply.outcome == Outcome.OK:
            turn = [
                Message(Role.USER, request.text, turn_id=request.turn_id),
                Message(Role.ASSISTANT, reply.text, turn_id=request.turn_id),
            ]
            if request.stage:
                request.context.staged = turn
            else:
                await in_thread(_save, request, self._memory_for(request), turn)

    def _memory_for(self, request: ChatRequest) -> WindowMemory:
        return self.memory or (ephemeral_memory() if request.ephemeral else lasting_memory())


def _save(request: ChatRequest, memory: WindowMemory, turn: list[Message]) -> None:
    memory.add(request.conversation_id, turn)
    if request.replaces_turn:
        memory.repository.delete_turn(request.conversation_id, request.replaces_turn)
