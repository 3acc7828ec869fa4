"""A stand-in for the OpenAI and Gemini APIs, over real HTTP on loopback.

In a test:

    with ModelServer() as model:          # OpenAI at model.url + "/v1", Gemini at model.url
        model.script = [Reply(status=429), Reply("Hello", delta=3)]
        ...
        assert model.calls[-1].messages[-1] == ("user", "Hi")

As a process: python -m tests.fakes.model_server --port 9000 --chunks 60 --seconds 2
"""

import argparse
import asyncio
import contextlib
import json
import math
import re
import threading
import time
import zlib

from aiohttp import web

from tests.fakes.dialects import Gemini, OpenAI
from tests.fakes.script import Call, Reply, example

__all__ = ["Call", "ModelServer", "Reply"]

ALTERNATION = re.compile(r"s?(u(at+)*a)*u(at+)*")
# Numbered, so that no two are alike and each has to be embedded.
SAMPLE = "벌써 <N>번째 이야기네. 오늘 하루도 정말 수고 많았어. 어떤 일이 있었는지 천천히, 하나도 빼지 말고 들려줄래?"
BROKEN_ENDS = ("cut", "drop", "error", "garbage")


class ModelServer:
    """Chat calls are those whose schema has `aiMessage`; every other completion counts as background."""

    def __init__(self, port=0, record=True):
        self.record = record
        self.reset()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True, name="fake-model")
        self._thread.start()
        self.url = asyncio.run_coroutine_threadsafe(self._listen(port), self._loop).result()

    def reset(self):
        self.calls, self.background_calls, self.embedding_calls = [], [], []
        self.script, self.background_script, self.embedding_script = [], [], []  # used up in order
        self.default, self.background_default = Reply(), Reply("Nothing new.")  # once the script is empty
        self.rejects_tools = False
        self.open_streams = 0
        self._answered = 0

    def close(self):
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.close()

    async def _listen(self, port):
        app = web.Application(client_max_size=64 << 20)
        app.router.add_get("/v1/models", self._list_models)
        app.router.add_post("/v1/chat/completions", self._complete)
        app.router.add_post("/v1/embeddings", self._embed)
        app.router.add_post("/{version}/models/{model}:{verb:(streamG|g)enerateContent}", self._complete)
        app.router.add_post("/{version}/models/{model}:batchEmbedContents", self._embed)
        self._runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", port, backlog=8192).start()
        return f"http://127.0.0.1:{self._runner.addresses[0][1]}"

    async def _list_models(self, request):
        return web.json_response({"object": "list", "data": [{"id": "fake", "object": "model"}]})

    async def _embed(self, request):
        call = await _received(request)
        if self.record:
            self.embedding_calls.append(call)
        if self.embedding_script and (reply := self.embedding_script.pop(0)).status != 200:
            return _failure(reply)
        if "requests" in call.body:
            texts = [each["content"]["parts"][0]["text"] for each in call.body["requests"]]
            return web.json_response({"embeddings": [{"values": vector(text)} for text in texts]})
        texts = [call.body["input"]] if isinstance(call.body["input"], str) else call.body["input"]
        data = [{"object": "embedding", "index": at, "embedding": vector(text)} for at, text in enumerate(texts)]
        return web.json_response({"object": "list", "model": "fake", "data": data})

    async def _complete(self, request):
        call = await _received(request)
        dialect = Gemini() if "contents" in call.body else OpenAI()
        dialect.read(call)
        if self.record:
            (self.calls if call.is_chat else self.background_calls).append(call)
        if complaint := self._complaint(call) or dialect.complaint(call):
            return _failure(Reply(status=400, error=complaint))
        script = self.script if call.is_chat else self.background_script
        reply = script.pop(0) if script else self.default if call.is_chat else self.background_default
        self._answered += call.is_chat
        text = "Reply <N>." if reply.text is None else reply.text
        content = _content(call, reply, text.replace("<N>", str(self._answered)))
        if reply.hold_at == 0:
            await _released(reply)
        if reply.status != 200:
            return _failure(reply)
        if not call.body.get("stream") and "streamGenerateContent" not in call.path:
            return web.json_response(dialect.whole(content))
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        self.open_streams += 1
        try:
            with contextlib.suppress(ConnectionError):
                await response.prepare(request)
                await _stream(request, response, dialect, reply, content)
        finally:
            self.open_streams -= 1
        return response

    def _complaint(self, call):
        if call.tools and self.rejects_tools:
            return "this model does not support tools"
        roles = "".join(role[0] for role, _ in call.messages)
        return None if ALTERNATION.fullmatch(roles) else f"roles must alternate: {roles}"


def vector(text, size=64):
    """A unit vector that is close to those of texts with the same words."""
    counts = [0.01] * size
    for word in re.findall(r"\w+", text.lower()):
        counts[zlib.crc32(word.encode()) % size] += 1
    length = math.hypot(*counts)
    return [count / length for count in counts]


async def _received(request):
    return Call(request.path, {name.lower(): value for name, value in request.headers.items()}, await request.json())


def _failure(reply):
    headers = {} if reply.retry_after is None else {"Retry-After": str(reply.retry_after)}
    body = {"error": {"code": reply.status, "message": reply.error}}
    return web.json_response(body, status=reply.status, headers=headers)


def _content(call, reply, text):
    if reply.raw is not None:
        return reply.raw
    if call.schema is None:
        return text
    value = example(call.schema, "" if call.is_chat else text)
    if call.is_chat:
        value |= {"aiMessage": text, "choices": reply.choices, "affectionDelta": reply.delta}
    return json.dumps(value | reply.fields, ensure_ascii=False)


async def _released(reply):
    while reply.hold and not reply.hold.is_set():  # noqa: ASYNC110 (the event belongs to another thread)
        await asyncio.sleep(0.05)


def _events(dialect, reply, content):
    """The events that carry the reply, and those that end it."""
    if reply.end == "refusal":
        return [], dialect.refusal()
    if reply.tools:
        events = list(dialect.tool_calls(reply.tools))
    else:
        count = reply.chunks or math.ceil(len(content) / 4)
        pieces = (content[len(content) * at // count : len(content) * (at + 1) // count] for at in range(count))
        events = [dialect.text(piece) for piece in pieces]
    if reply.end not in BROKEN_ENDS:
        return events, dialect.closing(reply.end, bool(reply.tools))
    error = {"error": {"code": 500, "message": reply.error}}
    return events[: len(events) // 2], [error] if reply.end == "error" else []


async def _stream(request, response, dialect, reply, content):
    async def write(line):
        data = (line + reply.newline * 2).encode()
        if reply.split_bytes and (wide := re.search(rb"[\xc0-\xff]", data)):
            await response.write(data[: wide.end()])
            await asyncio.sleep(0.005)
            data = data[wide.end() :]
        await response.write(data)

    async def send(*events):
        for event in events:
            await write(f"data: {json.dumps(event, ensure_ascii=False)}")

    events, ending = _events(dialect, reply, content)
    await send(*dialect.opening())
    due = time.monotonic()
    for index, event in enumerate(events):
        if index >= int(len(events) * reply.hold_at) and reply.hold and not reply.hold.is_set():
            await _released(reply)
            due = time.monotonic()
        await send(event)
        if reply.pause:
            due += reply.pause  # by the clock, or a busy machine's delays would add up and count against the caller
            await asyncio.sleep(due - time.monotonic())
    await send(*ending)
    if reply.end == "drop":
        request.transport.close()
    elif reply.end == "garbage":
        await write(f"data: <{reply.error}>")
    elif dialect.last_line and reply.end not in BROKEN_ENDS:
        await write(dialect.last_line)


def main():
    parser = argparse.ArgumentParser(description="Serve a fake model on loopback, and print its address.")
    parser.add_argument("--port", type=int, default=0)
    parser.add_argument("--chunks", type=int, default=60, help="chunks in a chat reply")
    parser.add_argument("--seconds", type=float, default=2, help="time that a chat reply takes")
    parser.add_argument("--text", default=SAMPLE)
    arguments = parser.parse_args()
    with ModelServer(arguments.port, record=False) as model, contextlib.suppress(KeyboardInterrupt):
        model.default = Reply(
            arguments.text.strip(), chunks=arguments.chunks, pause=arguments.seconds / arguments.chunks
        )
        print(model.url, flush=True)
        threading.Event().wait()


if __name__ == "__main__":
    main()
