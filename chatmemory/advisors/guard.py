from collections.abc import Iterator
from contextlib import aclosing

from chatmemory.advisors.base import Advisor
from chatmemory.blocklist import blocked_pattern, is_blocked
from chatmemory.chat import ChatRequest, Delta, Next, Outcome, Reply, Reset, Stream


class GuardAdvisor(Advisor):
    """Keeps blocked words from the model and from the user.

    Leaving the inner stream early also keeps the turn out of memory, which saves only after its reply was accepted.
    """

    order = 100

    def around(self, request: ChatRequest, call: Next) -> Stream:
        return self._guarded(request, call) if blocked_pattern() else call(request)

    async def _guarded(self, request: ChatRequest, call: Next) -> Stream:
        if is_blocked(request.text):
            request.context.error = "blocked word in the message"
        else:
            try:
                async with aclosing(call(request)) as inner, aclosing(_screened(inner)) as events:
                    async for event in events:
                        yield event
                return
            except _BlockedWord:
                request.context.error = "blocked word in the reply"
            yield Reset()
        yield Delta(request.blocked_text)
        yield Reply(request.blocked_text, Outcome.BLOCKED)


class _BlockedWord(Exception):
    pass


async def _screened(events: Stream) -> Stream:
    """Holds back any text that may turn out to be the start of a blocked word."""
    text, shown = "", 0
    async for event in events:
        if isinstance(event, Reset):
            text, shown = "", 0
        elif isinstance(event, Delta):
            text += event.text
        elif event.outcome == Outcome.OK and any(map(is_blocked, _texts(event))):
            raise _BlockedWord
        safe = len(text) if isinstance(event, Reply) else _safe_length(text, shown)
        if safe > shown:
            yield Delta(text[shown:safe])
            shown = safe
        if not isinstance(event, Delta):
            yield event


def _safe_length(text: str, shown: int) -> int:
    pattern = blocked_pattern()
    match = pattern.search(text, shown, partial=True) if pattern else None
    if match is None:
        return len(text)
    if match.partial or match.end() == len(text):  # the next letter may yet make it another word
        return match.start()
    raise _BlockedWord


def _texts(reply: Reply) -> Iterator[str]:
    values: list[object] = [reply.text, reply.parsed.model_dump() if reply.parsed else None]
    while values:
        match values.pop():
            case str(text):
                yield text
            case dict(mapping):
                values += mapping.values()
            case list(items):
                values += items
