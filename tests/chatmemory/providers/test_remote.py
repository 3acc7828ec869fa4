import asyncio
import json
import threading
import time
import traceback
from email.utils import formatdate

import pytest

from chatmemory import errors
from chatmemory.messages import Message, Role
from tests.chatmemory.providers.calls import CLOCK, SCHEMA, SEARCH, answer, prompt
from tests.fakes.model_server import ModelServer, Reply

PRIVATE = "what-the-player-said"
KEY = "sk-private-key"


async def until(condition):
    async with asyncio.timeout(20):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.01)


async def test_a_reply_comes_with_its_token_counts(connect, server):
    server.script = [Reply("반가워")]
    earlier = Message(Role.ASSISTANT, "응"), Message(Role.USER, "{{ 7*7 }}")
    text, completion = await answer(connect(), prompt("안녕", *earlier))
    assert json.loads(text)["aiMessage"] == "반가워"
    assert (completion.prompt_tokens, completion.completion_tokens, completion.tool_calls) == (50, 10, ())
    expected = [("system", "Be kind."), ("user", "안녕"), ("assistant", "응"), ("user", "{{ 7*7 }}")]
    assert server.calls[0].messages == expected


async def test_a_reply_needs_no_schema(connect, server):
    server.background_script = [Reply("Plain words.")]
    assert (await answer(connect(), prompt(schema=None)))[0] == "Plain words."


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
async def test_text_survives_split_characters_and_line_separators(connect, server, newline):
    server.script = [Reply(raw="습관\u2028둘\u0085셋 💩\ndata: x", split_bytes=True, newline=newline)]
    assert (await answer(connect()))[0] == "습관\u2028둘\u0085셋 💩\ndata: x"


async def test_text_arrives_early_and_leaving_closes_the_connection(connect, server):
    server.script = [Reply(hold=threading.Event())]
    stream = connect().stream(prompt())
    assert (await anext(stream)).startswith("{")
    assert server.open_streams == 1
    await stream.aclose()
    await until(lambda: server.open_streams == 0)


@pytest.mark.parametrize(
    ("behaviour", "kind"),
    [
        ({"status": 401}, errors.KeyRejected),
        ({"status": 403}, errors.KeyRejected),
        ({"status": 400, "error": "API key not valid."}, errors.KeyRejected),
        ({"status": 429}, errors.Unavailable),
        ({"status": 429, "error": "Too many tokens a minute."}, errors.Unavailable),
        ({"status": 500}, errors.Unavailable),
        ({"status": 503}, errors.Unavailable),
        ({"status": 400}, errors.ModelError),
        ({"status": 404}, errors.ModelError),
        ({"status": 413}, errors.ContextOverflow),
        ({"status": 400, "error": "This model's maximum context length is 9."}, errors.ContextOverflow),
        ({"status": 400, "error": "The input exceeds the maximum number of tokens."}, errors.ContextOverflow),
        ({"status": 400, "error": "content_filter"}, errors.Refused),
        ({"end": "cut"}, errors.Unavailable),
        ({"end": "drop"}, errors.Unavailable),
        ({"end": "error"}, errors.Unavailable),
        ({"end": "garbage"}, errors.Unavailable),
        ({"end": "length"}, errors.UnusableReply),
        ({"end": "safety"}, errors.Refused),
        ({"end": "refusal"}, errors.Refused),
    ],
    ids=str,
)
async def test_a_failure_is_named_and_quotes_nothing(connect, server, behaviour, kind):
    server.script = [Reply(PRIVATE, **behaviour | {"error": f"{behaviour.get('error')} {PRIVATE} {KEY}"})]
    with pytest.raises(errors.ModelError) as caught:
        await answer(connect(api_key=KEY), prompt(PRIVATE))
    assert caught.type is kind
    assert len(server.calls) == 1
    report = "".join(traceback.format_exception(caught.value))
    assert PRIVATE not in report
    assert KEY not in report


@pytest.mark.parametrize("hold_at", [0, 0.5])
async def test_a_stalled_server_is_too_slow(connect, server, hold_at):
    server.script = [Reply(hold=threading.Event(), hold_at=hold_at)]
    with pytest.raises(errors.TooSlow):
        await answer(connect(timeout=1))  # Gemini gives connecting no longer


async def test_a_server_that_has_stopped_is_unavailable(connect):
    with ModelServer() as stopped:
        provider = connect(base_url=stopped.url)
    with pytest.raises(errors.Unavailable):
        await answer(provider)


async def test_retry_after_is_passed_on(connect, server):
    provider, in_an_hour = connect(), formatdate(time.time() + 3600, usegmt=True)
    for header, seconds in [(7, 7), (in_an_hour, pytest.approx(3600, abs=60)), ("soon", None), (None, None)]:
        server.script = [Reply(status=429, retry_after=header)]
        with pytest.raises(errors.Unavailable) as caught:
            await answer(provider)
        assert caught.value.retry_after == seconds


async def test_tool_calls_can_be_answered(connect, server):
    provider, tools = connect(), (CLOCK, SEARCH)
    server.script = [Reply(tools=(("clock", {}), ("search", {"query": "강아지"}))), Reply("Noon.")]
    calls = (await answer(provider, prompt(tools=tools)))[1].tool_calls
    assert [(call.name, json.loads(call.arguments)) for call in calls] == [
        ("clock", {}),
        ("search", {"query": "강아지"}),
    ]
    results = [Message(Role.TOOL, f"from {call.name}", tool_call_id=call.id) for call in calls]
    text, _ = await answer(provider, prompt("안녕", Message(Role.ASSISTANT, "", calls), *results, tools=tools))
    assert json.loads(text)["aiMessage"] == "Noon."
    assert server.calls[1].tools == ["clock", "search"]
    assert server.calls[1].messages[-2:] == [("tool", "from clock"), ("tool", "from search")]


async def test_a_server_that_rejects_tools_still_chats(connect, server):
    provider, server.rejects_tools = connect(), True
    text, _ = await answer(provider, prompt(tools=(CLOCK,)))
    assert json.loads(text)["aiMessage"]
    assert not provider.tools_with_schema


async def test_tools_are_kept_when_the_call_fails_without_them_too(connect, server):
    provider, server.default = connect(), Reply(status=400, error="bad tool message")
    with pytest.raises(errors.ModelError):
        await answer(provider, prompt(tools=(CLOCK,)))
    assert provider.tools_with_schema


async def test_limits_that_vendors_reject_are_left_out_but_fields_of_that_name_stay(connect, server):
    schema = SCHEMA | {"properties": SCHEMA["properties"] | {"pattern": {"type": "string", "minLength": 1}}}
    await answer(connect(), prompt(schema=schema))
    sent = server.calls[0].schema["properties"]
    assert list(sent) == list(schema["properties"])
    assert sent["aiMessage"] == sent["pattern"] == sent["choices"]["items"] == {"type": "string"}
    assert SCHEMA["properties"]["aiMessage"]["maxLength"] == 4000


async def test_streams_outnumber_the_default_connection_pool(connect, server):
    provider, gate = connect(), threading.Event()
    server.default = Reply(hold=gate, chunks=2)
    answers = asyncio.gather(*(answer(provider) for _ in range(120)))
    await until(lambda: server.open_streams == 120)
    gate.set()
    assert len({text for text, _ in await answers}) == 120


async def test_one_provider_serves_several_event_loops(connect, server):
    provider = connect()

    async def task():
        await answer(provider)
        await provider.aclose()

    await answer(provider)
    await asyncio.gather(*(asyncio.to_thread(asyncio.run, task()) for _ in range(2)))
    await answer(provider)
    assert len(server.calls) == 4


@pytest.mark.parametrize("key", ["", KEY])
async def test_the_environment_neither_redirects_a_call_nor_adds_to_it(connect, server, monkeypatch, key):
    with ModelServer() as other:
        for name in ("OPENAI_BASE_URL", "GOOGLE_GEMINI_BASE_URL", "GOOGLE_VERTEX_BASE_URL", "http_proxy", "all_proxy"):
            monkeypatch.setenv(name, other.url)
        for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "GEMINI_API_KEY", "GOOGLE_API_KEY"):
            monkeypatch.setenv(name, "stray")
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Token: stray\nAuthorization: Bearer stray")
        monkeypatch.setenv("GOOGLE_GENAI_USE_VERTEXAI", "true")
        monkeypatch.setenv("no_proxy", "")
        await answer(connect(api_key=key))
        assert other.calls == []
    assert "stray" not in str(server.calls[0].headers)
    assert key in str(server.calls[0].headers)
