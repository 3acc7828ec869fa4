"""Nests the advisors around a model call."""

from collections.abc import Iterable
from contextlib import aclosing
from functools import partial
from itertools import groupby

from chatmemory.advisors.base import Advisor, Loader
from chatmemory.chat import ChatRequest, Next, Stream
from chatmemory.threads import in_thread


class Chain:
    def __init__(self, advisors: Iterable[Advisor], call: Next) -> None:
        self._first_loaders: list[Loader] = []
        inner_first = sorted(advisors, key=lambda advisor: advisor.order)[::-1]
        for _, group in groupby(inner_first, key=lambda advisor: isinstance(advisor, Loader)):
            loaders: list[Loader] = []
            for advisor in group:
                call = partial(advisor.around, call=call)
                if isinstance(advisor, Loader):
                    loaders.insert(0, advisor)
            if loaders:
                call, self._first_loaders = partial(self._after_loading, loaders, call), loaders
        self.call = call

    def preload(self, expected: ChatRequest) -> None:
        """Blocks. What it loads is used only if the outer advisors pass on just that request."""
        expected.context.preloaded = (expected, _load(self._first_loaders, expected))

    def _after_loading(self, loaders: list[Loader], call: Next, request: ChatRequest) -> Stream:
        ahead, request.context.preloaded = request.context.preloaded, None
        if ahead and ahead[0] == request:
            return call(ahead[1])
        return _loading(loaders, call, request)


async def _loading(loaders: list[Loader], call: Next, request: ChatRequest) -> Stream:
    async with aclosing(call(await in_thread(_load, loaders, request))) as events:
        async for event in events:
            yield event


def _load(loaders: list[Loader], request: ChatRequest) -> ChatRequest:
    for loader in loaders:
        request = loader.load(request)
    return request
