from abc import ABC, abstractmethod
from collections.abc import Iterable
from contextlib import aclosing
from functools import partial
from itertools import groupby

from chatmemory.chat import ChatRequest, Next, Stream
from chatmemory.threads import in_thread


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
    """An advisor that reads the database. Neighbouring ones load in one trip to a thread, ahead of their `around`."""

    @abstractmethod
    def load(self, request: ChatRequest) -> ChatRequest:
        """May block."""

    def around(self, request: ChatRequest, call: Next) -> Stream:
        return call(request)


def chained(advisors: Iterable[Advisor], call: Next) -> Next:
    by_order = sorted(advisors, key=lambda advisor: advisor.order)
    for _, group in groupby(reversed(by_order), key=lambda advisor: isinstance(advisor, Loader)):
        inner_first = list(group)
        for advisor in inner_first:
            call = partial(advisor.around, call=call)
        if loaders := [advisor for advisor in reversed(inner_first) if isinstance(advisor, Loader)]:
            call = partial(_loaded, loaders, call)
    return call


async def _loaded(loaders: list[Loader], call: Next, request: ChatRequest) -> Stream:
    def load(request: ChatRequest) -> ChatRequest:
        for loader in loaders:
            request = loader.load(request)
        return request

    async with aclosing(call(await in_thread(load, request))) as events:
        async for event in events:
            yield event
