from collections.abc import Awaitable, Callable

from django.http import HttpResponse, HttpResponseBase


class Deferred(HttpResponse):
    """Stands in for a response that needs the event loop, so that the view's thread is free while the model works.

    It passes through the middleware like any other. The server then awaits `resolve`, whether or not the client
    is still there, and sends the result.
    """

    def __init__(self, work: Callable[[], Awaitable[HttpResponseBase]]) -> None:
        super().__init__()
        self.work = work

    async def resolve(self) -> HttpResponseBase:
        response = await self.work()
        for name, value in self.items():
            if name != "Content-Length":
                response.headers.setdefault(name, value)
        response.cookies = self.cookies
        return response
