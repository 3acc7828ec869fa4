from chatmemory.conf import Options
from chatmemory.messages import Message, Role
from chatmemory.providers import pacing
from chatmemory.providers.base import Prompt
from chatmemory.providers.openai import OpenAIProvider
from tests.fakes.model_server import Reply


async def test_a_slow_reply_is_read_whole_and_in_gulps_after_its_opening(server, monkeypatch):
    sockets, find = [], pacing.open_socket
    monkeypatch.setattr(pacing, "open_socket", lambda response: sockets.append(find(response)) or sockets[-1])
    text, pieces = "0123456789" * 20, []
    server.background_script = [Reply(text, chunks=100, pause=0.01), Reply("Again")]
    provider = OpenAIProvider(Options(base_url=server.url + "/v1"))
    for _ in range(2):  # the second call shows that the connection is left readable
        pieces += [item async for item in provider.stream(Prompt((Message(Role.USER, "Hi"),))) if isinstance(item, str)]
    await provider.aclose()
    assert "".join(pieces) == text + "Again"
    assert any(sockets), "the SDK has moved its socket"
    assert len(pieces) < 60
