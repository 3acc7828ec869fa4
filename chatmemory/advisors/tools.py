import logging
from contextlib import aclosing
from dataclasses import replace

from pydantic import ValidationError

from chatmemory.advisors.base import Advisor
from chatmemory.advisors.recall import KIND as RECALLED
from chatmemory.chat import ChatRequest, Delta, Next, Reply, Reset, Stream
from chatmemory.conf import options
from chatmemory.masking import mask
from chatmemory.messages import Message, Role, ToolCall
from chatmemory.notes import is_note
from chatmemory.providers import get_provider
from chatmemory.tools import Tool, get_current_time, search_memory

MAX_ROUNDS = 4
MAX_CALLS_A_ROUND = 8
SHORT_RESULT_CHARS = 50  # such as the time: it is never cut, and displaces nothing

logger = logging.getLogger(__name__)


class ToolAdvisor(Advisor):
    """Offers the request's tools and the built-in ones, and runs those that the model calls."""

    order = 800

    async def around(self, request: ChatRequest, call: Next) -> Stream:
        tools = _offered(request)
        for done in range(MAX_ROUNDS + 1):
            request = replace(request, tools=tools if done < MAX_ROUNDS else ())
            asked, spoke = None, False
            async with aclosing(call(request)) as events:
                async for event in events:
                    if isinstance(event, Reply) and event.tool_calls:
                        asked = event.tool_calls[:MAX_CALLS_A_ROUND]
                    else:
                        spoke = isinstance(event, Delta)
                        yield event
            if not asked:
                return
            if spoke:
                yield Reset()
            results = [Message(Role.TOOL, mask(await _run(request, each)), tool_call_id=each.id) for each in asked]
            request = _fitted(replace(request, steps=(*request.steps, Message(Role.ASSISTANT, "", asked), *results)))


def _fitted(request: ChatRequest) -> ChatRequest:
    """Results share the notes' room. They displace what was recalled unasked, and then the older results."""
    lengths = [len(step.content) for step in request.steps]
    if sum(lengths) <= max(request.room, SHORT_RESULT_CHARS):
        return request
    request = replace(request, notes=tuple(block for block in request.notes if not is_note(RECALLED, block)))
    excess, steps = sum(lengths) - request.room, []
    for step, length in zip(request.steps, lengths, strict=True):
        cut = max(0, min(excess, length - SHORT_RESULT_CHARS))
        steps.append(replace(step, content=step.content[: length - cut]))
        excess -= cut
    return replace(request, steps=tuple(steps))


def _offered(request: ChatRequest) -> tuple[Tool, ...]:
    if request.schema and not get_provider().tools_with_schema:
        return ()
    searchable = options().long_term and not request.ephemeral
    return (*request.tools, get_current_time, *([search_memory] if searchable else []))


async def _run(request: ChatRequest, call: ToolCall) -> str:
    """An error goes back to the model, which can try again or do without."""
    tool = next((tool for tool in request.tools if tool.spec.name == call.name), None)
    if tool is None:
        return f"Error: there is no tool named {call.name}."
    try:
        return await tool.run(request, call.arguments)
    except ValidationError as error:
        return "Error: bad arguments. " + "; ".join(f"{list(e['loc'])}: {e['msg']}" for e in error.errors())
    except Exception as error:
        logger.warning("tool %s raised %s", tool.spec.name, type(error).__name__)
        return f"Error: {type(error).__name__}: {error}"
