from abc import ABC, abstractmethod
from contextlib import aclosing

from chatmemory.chat import ChatRequest, Next, Stream


class Advisor(ABC):
    """Wraps a model call like middleware. The lowest `order` sees the request first and the reply last.

    Override `before` to change the request, or `around` to see the reply too or to answer without the model.
    """

    in_background = False  # also wraps the calls that write summaries and facts

    @property
    @abstractmethod
    def order(self) -> int: ...

    async def before(self, request: ChatRequest) -> ChatRequest:
        return request

    async def around(self, request: ChatRequest, call: Next) -> Stream:
        async with aclosing(call(await self.before(request))) as events:
            async for event in events:
                yield event


class Loader(Advisor):
    """An advisor that reads the database. Neighbouring ones load in one trip to a thread, ahead of their `around`.

    Its `around` only passes the request on, so `before` is not called.
    """

    @abstractmethod
    def load(self, request: ChatRequest) -> ChatRequest:
        """May block."""

    def around(self, request: ChatRequest, call: Next) -> Stream:
        return call(request)
