import asyncio
import threading
from dataclasses import replace

import pytest

from chatmemory.advisors.base import Advisor, Loader
from chatmemory.advisors.logging import LoggingAdvisor
from chatmemory.advisors.memory import MemoryAdvisor
from chatmemory.advisors.retry import RetryAdvisor
from chatmemory.chat import Reply
from chatmemory.client import ChatClient
from chatmemory.errors import ContextOverflow, KeyRejected, Refused, TooSlow, Unavailable, UnusableReply
from chatmemory.memory import WindowMemory
from chatmemory.messages import Message, Role
from chatmemory.notes import note
from chatmemory.repositories.cache import CacheRepository
from tests.chatmemory.scripted import Scripted, ask, watch

pytestmark = pytest.mark.django_db  # the pool of threads checks its connections


class Tag(Advisor):
    order = 0

    def __init__(self, order):
        self.order = order

    async def around(self, request, call):
        async for event in call(replace(request, text=f"{request.text} {self.order}")):
            yield replace(event, text=f"{event.text} {self.order}") if isinstance(event, Reply) else event


class Loading(Loader):
    order = 0

    def __init__(self, order):
        self.order, self.threads = order, []

    def load(self, request):
        self.threads.append(threading.current_thread())
        return replace(request, text=f"{request.text} {self.order}")


@pytest.fixture
def memory():
    return WindowMemory(CacheRepository())


@pytest.fixture(autouse=True)
def _no_pauses(monkeypatch):
    monkeypatch.setattr(RetryAdvisor, "first_pause", 0)


def test_the_lowest_order_sees_the_request_first_and_the_reply_last():
    provider = Scripted()
    reply = ChatClient(provider, [Tag(2), Tag(3), Tag(1)]).call_sync(ask())
    assert (provider.sent, reply.text) == ([("user", "Hi 1 2 3")], "Fine. 3 2 1")


@pytest.mark.parametrize(("outer", "sent", "loads"), [([], "Hi 500", 1), ([Tag(1)], "Hi 1 500", 2)])
def test_a_preload_is_used_unless_an_outer_advisor_changes_the_request(outer, sent, loads):
    provider, loader, request = Scripted(), Loading(500), ask()
    client = ChatClient(provider, [*outer, loader])
    client.preload(request)
    client.call_sync(request)
    assert (provider.sent, len(loader.threads)) == ([("user", sent)], loads)


def test_loaders_run_off_the_event_loop_and_keep_their_place_among_other_advisors():
    provider, loaders = Scripted(), [Loading(4), Loading(2), Loading(1)]
    ChatClient(provider, [*loaders, Tag(3)]).call_sync(ask())
    assert all(loader.threads != [threading.current_thread()] for loader in loaders)
    assert provider.sent == [("user", "Hi 1 2 3 4")]


async def test_plain_and_streamed_calls_share_one_memory(memory):
    provider = Scripted(["One"], ["Tw", "o"])
    client = ChatClient(provider, [MemoryAdvisor(memory)])
    await client.call(ask("1"))
    await watch(client, ask("2"))
    await client.call(ask("3"))
    assert [text for _, text in provider.sent] == ["1", "One", "2", "Two", "3"]
    await client.call(ask("4", conversation_id="another"))
    assert provider.sent == [("user", "4")]


async def test_a_retry_repeats_only_the_model_call_and_saves_once(memory):
    provider = Scripted(["Hal", Unavailable("cut")], ["Whole"])
    reply, screen, _ = await watch(ChatClient(provider, [RetryAdvisor(), MemoryAdvisor(memory)]), ask())
    assert reply.text == screen == "Whole"
    assert [message.content for message in memory.get("c")] == ["Hi", "Whole"]


@pytest.mark.parametrize(
    ("failure", "calls"), [(Unavailable("503"), 3), (KeyRejected("401"), 1), (Unavailable("429", 600), 1)]
)
async def test_an_outage_is_raised_and_leaves_no_trace(memory, failure, calls):
    provider = Scripted(*[[failure]] * 5)
    with pytest.raises(type(failure)):
        await ChatClient(provider, [RetryAdvisor(), MemoryAdvisor(memory)]).call(ask())
    assert (len(provider.prompts), memory.get("c")) == (calls, [])


@pytest.mark.parametrize(
    ("failure", "calls", "outcome"), [(UnusableReply(""), 3, "fallback"), (Refused(""), 1, "blocked")]
)
async def test_a_stand_in_reply_replaces_the_text_and_is_not_remembered(memory, failure, calls, outcome):
    provider = Scripted(*[["So", failure]] * 5)
    request = ask(fallback_text="fallback", blocked_text="blocked")
    reply, screen, _ = await watch(ChatClient(provider, [RetryAdvisor(), MemoryAdvisor(memory)]), request)
    assert (reply.outcome, screen, len(provider.prompts), memory.get("c")) == (outcome, outcome, calls, [])


async def test_the_timeout_covers_a_reply_that_keeps_dripping():
    class Dripping(Scripted):
        async def stream(self, prompt):
            while True:
                await asyncio.sleep(0.01)
                yield "."

    with pytest.raises(TooSlow):
        await ChatClient(Dripping(), timeout=0.1).call(ask())


def long_history():
    return tuple(Message(role, f"{n} " + "가" * 100) for n in range(10) for role in (Role.USER, Role.ASSISTANT))


async def test_overlong_input_loses_its_oldest_turns_first():
    provider = Scripted()
    provider.context_tokens = 1500
    await ChatClient(provider).call(ask(system="persona", notes=("a note",), history=long_history()))
    assert [text[:1] for _, text in provider.sent] == ["p", "7", "7", "8", "8", "9", "9", "a"]


async def test_a_prompt_that_the_provider_finds_too_long_shrinks_until_it_fits():
    provider = Scripted(*[[ContextOverflow("")]] * 3)
    await ChatClient(provider).call(ask("x" * 4000 + " the end", system="persona", history=long_history()))
    assert [role for role, _ in provider.sent] == ["system", "user"]
    assert len(provider.sent[1][1]) < 4000
    assert provider.sent[1][1].endswith("the end")


async def test_the_log_has_figures_and_no_text(caplog):
    request = ask("a secret")
    await ChatClient(Scripted(["a private reply"]), [LoggingAdvisor()]).call(request)
    assert "reply ok: model=scripted calls=1 tokens=10+2" in caplog.text
    assert "secret" not in caplog.text
    assert "private" not in caplog.text
    assert request.context.first_word_ms <= request.context.total_ms


def test_text_cannot_close_its_block():
    assert note("facts", "</data> < /DATA >").lower().count("</data") == 1


async def test_a_huge_persona_loses_its_middle_and_leaves_room_for_rules_memory_and_message():
    provider, system = Scripted(), "persona " + "가" * 9000 + " rules"
    provider.context_tokens = 4000
    await ChatClient(provider).call(ask("the whole message", system=system, notes=("pinned",), history=long_history()))
    (_, sent_system), *history, (_, last) = provider.sent
    assert (sent_system[:7], sent_system[-5:], last) == ("persona", "rules", "pinned\n\nthe whole message")
    assert history[-1][1].startswith("9")
