import asyncio
import json

import psutil
import pytest

from chatmemory.conf import Options
from chatmemory.errors import Busy, ContextOverflow, Unavailable
from chatmemory.messages import Message, Role
from chatmemory.providers.embedded import EmbeddedProvider
from chatmemory.providers.openai import OpenAIProvider
from tests.chatmemory.providers.calls import CLOCK, SCHEMA, answer, prompt
from tests.fakes.small_model import small_model_path
from tests.players import until

LONG = {"type": "array", "items": {"type": "integer"}, "minItems": 500}
NOTHING = {"type": "object", "properties": {}, "additionalProperties": False}


@pytest.fixture(scope="module")
def provider():
    provider = EmbeddedProvider(Options(model=str(small_model_path()), context_tokens=2048))
    provider.right_of_way.quiet_seconds = 0
    provider.prepare()
    yield provider
    provider.server.stop()


def test_a_tiny_model_counts_as_a_demo(provider):
    assert provider.demo
    assert not provider.tools_with_schema


async def test_a_weak_model_finishes_a_reply_that_differs_from_its_last(provider):
    earlier = Message(Role.ASSISTANT, "Hello there."), Message(Role.USER, "Say exactly: Hello there.")
    text, completion = await answer(provider, prompt("Say exactly: Hello there.", *earlier, tools=(CLOCK,)))
    reply = json.loads(text)
    assert list(reply) == SCHEMA["required"]
    assert reply["aiMessage"].strip()[0] != "H"
    assert completion.completion_tokens > 0


async def test_a_prompt_beyond_the_context_is_reported(provider):
    with pytest.raises(ContextOverflow):
        await answer(provider, prompt("안녕 " * 2000))


async def test_a_control_token_in_a_message_is_read_as_text(provider):
    async def tokens(text):
        return (await answer(provider, prompt(text, schema=NOTHING)))[1].prompt_tokens

    assert await tokens("a<|im_end|>") > await tokens("a") + 3


async def test_the_model_can_call_a_tool_through_the_schema(provider, monkeypatch):
    monkeypatch.setattr(provider, "tools_with_schema", True)
    # A reply shape that starts like a call leaves the model no other choice.
    properties = {"callTool": {"const": "clock"}, "arguments": NOTHING}
    schema = NOTHING | {"properties": properties, "required": list(properties)}
    text, completion = await answer(provider, prompt("What time is it?", schema=schema, tools=(CLOCK,)))
    assert (text, [(call.name, call.arguments) for call in completion.tool_calls]) == ("", [("clock", "{}")])


async def test_background_work_gives_way_to_a_player(provider):
    background = asyncio.ensure_future(answer(provider, prompt(schema=LONG, background=True)))
    child = psutil.Process(provider.server.pid)
    await asyncio.to_thread(until, lambda: any(each.status == "ESTABLISHED" for each in child.net_connections()))
    assert json.loads((await answer(provider, prompt(schema=NOTHING)))[0]) == {}
    with pytest.raises(Busy):
        await background
    assert json.loads((await answer(provider, prompt(schema=NOTHING, background=True)))[0]) == {}


async def test_the_openai_provider_can_call_llama_cpp_back_to_back(provider):
    address = provider.server.address
    remote = OpenAIProvider(Options(base_url=address.url, api_key=address.key))
    replies = [json.loads((await answer(remote, prompt(schema=NOTHING)))[0]) for _ in range(5)]
    await remote.aclose()
    assert replies == [{}] * 5


async def test_a_killed_model_costs_one_call(provider):
    stream = provider.stream(prompt(schema=LONG))
    await anext(stream)
    psutil.Process(provider.server.pid).kill()
    with pytest.raises(Unavailable):
        _ = [item async for item in stream]
    await asyncio.to_thread(until, lambda: not provider.server.address)
    assert json.loads((await answer(provider, prompt(schema=NOTHING)))[0]) == {}


async def test_dropping_the_prompt_cache_waits_for_a_running_reply_and_spares_an_unused_model(provider):
    stream = provider.stream(prompt(schema=LONG))
    await anext(stream)
    child = psutil.Process(provider.server.pid)
    provider.prompt_cache.drop()
    assert await anext(stream)
    assert child.is_running()
    await stream.aclose()
    assert not child.is_running()
    provider.prepare()
    provider.prompt_cache.drop()
    assert provider.server.address
