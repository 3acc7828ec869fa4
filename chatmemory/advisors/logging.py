import logging
import time
from contextlib import aclosing

from chatmemory.advisors.base import Advisor
from chatmemory.chat import ChatRequest, Delta, Next, Reply, Stream

logger = logging.getLogger(__name__)


class LoggingAdvisor(Advisor):
    """Times each call and logs its figures, never its text."""

    order = 300
    in_background = True

    async def around(self, request: ChatRequest, call: Next) -> Stream:
        context, start, outcome = request.context, time.monotonic(), "unfinished"

        def elapsed_ms() -> int:
            return round((time.monotonic() - start) * 1000)

        try:
            async with aclosing(call(request)) as events:
                async for event in events:
                    if context.first_word_ms is None and isinstance(event, Delta):
                        context.first_word_ms = elapsed_ms()
                    elif isinstance(event, Reply):
                        outcome = event.outcome
                    yield event
        finally:
            context.total_ms = elapsed_ms()
            logger.info(
                "%s %s: model=%s calls=%d tokens=%d+%d first_word_ms=%s total_ms=%d",
                "background call" if request.background else "reply",
                outcome,
                context.model,
                context.calls,
                context.prompt_tokens,
                context.completion_tokens,
                context.first_word_ms,
                context.total_ms,
            )
