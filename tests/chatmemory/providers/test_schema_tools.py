import pytest

from chatmemory.errors import UnusableReply
from chatmemory.messages import Message, Role, ToolCall
from chatmemory.providers.base import Completion
from chatmemory.providers.schema_tools import calls_from_text, tools_in_schema
from tests.chatmemory.providers.calls import CLOCK, SCHEMA, prompt


async def read(text):
    async def stream():
        for item in (*text, Completion()):
            yield item

    return [item async for item in calls_from_text(stream())]


async def test_a_reply_streams_as_soon_as_its_first_key_is_known():
    assert await read('{ "aiMessage":"x"}') == ['{ "aiMessage"', *':"x"}', Completion()]


async def test_a_call_is_never_shown_as_text():
    [completion] = await read('{\n"callTool": "search", "arguments": {"query": "개"}}')
    assert [(call.name, call.arguments) for call in completion.tool_calls] == [("search", '{"query": "개"}')]


@pytest.mark.parametrize("text", ["", "{}", '{"callTool": "sea'])
async def test_anything_else_is_unusable(text):
    with pytest.raises(UnusableReply):
        await read(text)


def test_calls_and_results_become_ordinary_alternating_messages():
    calls = ToolCall("a", "clock", "{}"), ToolCall("b", "clock", "{}")
    results = Message(Role.TOOL, "noon", tool_call_id="a"), Message(Role.TOOL, "later", tool_call_id="b")
    plain = tools_in_schema(prompt("When?", Message(Role.ASSISTANT, "", calls), *results, tools=(CLOCK,)))
    system, _, asked, told = plain.messages
    assert system.content.startswith("Be kind.")
    assert CLOCK.description in system.content
    assert (asked.content.count("clock"), asked.tool_calls) == (2, ())
    assert (told.role, "noon" in told.content, "later" in told.content) == (Role.USER, True, True)
    assert (plain.tools, plain.schema["anyOf"][0]) == ((), SCHEMA)
