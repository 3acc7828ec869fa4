import asyncio
import random
import time
from contextlib import aclosing

from chatmemory.advisors.base import Advisor
from chatmemory.chat import ChatRequest, Delta, Next, Outcome, Reply, Reset, Stream
from chatmemory.errors import Refused, Unavailable, UnusableReply


class RetryAdvisor(Advisor):
    """Repeats a failed model call. In the end an unusable reply becomes the fallback, and an outage is raised."""

    order = 900
    attempts = 3
    first_pause = 0.25

    async def around(self, request: ChatRequest, call: Next) -> Stream:
        context = request.context
        while True:
            spoke = False
            try:
                async with aclosing(call(request)) as events:
                    async for event in events:
                        spoke = True
                        yield event
                return
            except (Unavailable, UnusableReply, Refused) as caught:
                error = caught
            context.failures += 1
            if spoke:
                yield Reset()
            if isinstance(error, Refused) or context.failures >= self.attempts:
                break
            if isinstance(error, Unavailable):
                pause = error.retry_after or self.first_pause * context.failures * random.uniform(1, 2)
                if time.monotonic() + pause >= context.deadline:
                    break
                await asyncio.sleep(pause)
        if isinstance(error, Unavailable):
            raise error
        context.error = f"{type(error).__name__}: {error}"
        refused = isinstance(error, Refused)
        text = request.blocked_text if refused else request.fallback_text
        yield Delta(text)
        yield Reply(text, Outcome.BLOCKED if refused else Outcome.FALLBACK)
