"""What a server process counts as it works: requests and model calls."""

import asyncio
import time
from contextlib import aclosing
from http import HTTPMethod

from django.conf import settings
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram

from chatmemory.advisors.base import Advisor
from chatmemory.chat import ChatRequest, Context, Next, Reply, Stream
from chatmemory.errors import Busy

SECONDS = (0.01, 0.05, 0.1, 0.25, 0.5, 1, 2, 4, 8, 15, 30, 60, 120, 240)

registry = CollectorRegistry()
_requests = Counter("aifriends_requests", "Answered requests.", ["method", "route", "status"], registry=registry)
_request_seconds = Counter("aifriends_request_seconds", "Time spent answering.", ["method", "route"], registry=registry)
_turns = Counter("aifriends_turns", "Turns, by how the model's part ended.", ["outcome"], registry=registry)
_in_flight = Gauge("aifriends_turns_in_flight", "Running turns.", multiprocess_mode="livesum", registry=registry)
_first_word = Histogram("aifriends_first_word_seconds", "Time to the first word.", buckets=SECONDS, registry=registry)
_total = Histogram("aifriends_turn_seconds", "Time to the whole reply.", buckets=SECONDS, registry=registry)
_calls = Counter("aifriends_model_calls", "Model calls for turns, with retries and tool rounds.", registry=registry)
_tokens = Counter("aifriends_tokens", "Tokens for turns, as the provider counts them.", ["kind"], registry=registry)


def count_request(method: str, route: str, status: int, seconds: float) -> None:
    """`route` is a URL pattern, never a path."""
    if settings.METRICS_TOKEN:
        method = method if method in HTTPMethod.__members__ else "other"
        _requests.labels(method, route, status).inc()
        _request_seconds.labels(method, route).inc(seconds)


class MetricsAdvisor(Advisor):
    order = 50  # outside the guard, so that blocked turns count

    def around(self, request: ChatRequest, call: Next) -> Stream:
        return _measured(request, call) if settings.METRICS_TOKEN else call(request)


async def _measured(request: ChatRequest, call: Next) -> Stream:
    start, outcome = time.monotonic(), "failed"
    try:
        with _in_flight.track_inprogress():
            async with aclosing(call(request)) as events:
                async for event in events:
                    if isinstance(event, Reply):
                        outcome = event.outcome.value
                    yield event
    except (Busy, asyncio.CancelledError) as error:  # the client cancels the chain at its deadline
        outcome = "busy" if isinstance(error, Busy) else "timeout"
        raise
    finally:
        _count_turn(outcome, request.context, time.monotonic() - start)


def _count_turn(outcome: str, context: Context, seconds: float) -> None:
    _turns.labels(outcome).inc()
    _total.observe(seconds)
    if context.first_word_ms is not None:
        _first_word.observe(context.first_word_ms / 1000)
    _calls.inc(context.calls)
    _tokens.labels("prompt").inc(context.prompt_tokens)
    _tokens.labels("completion").inc(context.completion_tokens)
