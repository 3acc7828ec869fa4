import asyncio
import json
from itertools import pairwise

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from chatmemory.advisors.guard import GuardAdvisor
from chatmemory.advisors.memory import MemoryAdvisor
from chatmemory.advisors.structured import StructuredAdvisor
from chatmemory.blocklist import is_blocked
from chatmemory.client import ChatClient
from chatmemory.memory import WindowMemory
from chatmemory.messages import Message, Role
from chatmemory.repositories.cache import CacheRepository
from tests.chatmemory.scripted import Scripted, ask, watch
from tests.chatmemory.test_structured import Answer

pytestmark = pytest.mark.django_db  # the pool of threads checks its connections


@pytest.fixture(autouse=True)
def _words(configure):
    configure(blocked_words=["ass", "나쁜말", "red rum", "c++"])


@pytest.mark.parametrize(
    "text", ["ASS!", "그건나쁜말이야", "ass는", "asses", "Red  Rum", "ａｓｓ", "a\u200bss", "I use C++"]
)
def test_blocked(text):
    assert is_blocked(text)


@pytest.mark.parametrize("text", ["a classic", "assume", "나쁜 날", "red rumba", "c"])
def test_not_blocked(text):
    assert not is_blocked(text)


async def test_a_blocked_message_never_reaches_the_model():
    provider = Scripted()
    reply = await ChatClient(provider, [GuardAdvisor()]).call(ask("나쁜말을 해"))
    assert (reply.outcome, provider.prompts) == ("blocked", [])


def pieces(text, cuts):
    edges = sorted({0, len(text), *(cut % len(text) for cut in cuts)})
    return [text[start:end] for start, end in pairwise(edges)]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(["well, 나쁜말이지", "well, red rum again", "well, Ass"]), st.lists(st.integers(0, 30)))
def test_no_part_of_a_blocked_word_is_shown_however_the_stream_is_cut(text, cuts):
    memory = WindowMemory(CacheRepository())
    client = ChatClient(Scripted(pieces(text, cuts)), [GuardAdvisor(), MemoryAdvisor(memory)])
    reply, screen, ever = asyncio.run(watch(client, ask(blocked_text="no")))
    assert (reply.outcome, screen, memory.get("c")) == ("blocked", "no", [])
    assert all("well, ".startswith(shown) for shown in ever[:-1])


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.integers(0, 60)))
def test_harmless_look_alikes_stream_whole(cuts):
    text = "I assume a classic red rumba, 나쁜 날 as"
    reply, screen, _ = asyncio.run(watch(ChatClient(Scripted(pieces(text, cuts)), [GuardAdvisor()]), ask()))
    assert (reply.outcome, screen) == ("ok", text)


async def test_a_blocked_word_in_another_field_blocks_the_reply():
    provider = Scripted([json.dumps({"text": "Fine.", "options": ["나쁜말"]})])
    reply = await ChatClient(provider, [GuardAdvisor(), StructuredAdvisor()]).call(ask(schema=Answer))
    assert (reply.outcome, reply.parsed) == ("blocked", None)


async def test_a_word_that_was_stored_before_it_was_blocked_stays_from_the_model():
    provider = Scripted()
    history = (Message(Role.USER, "red rum"), Message(Role.ASSISTANT, "ok"))
    await ChatClient(provider, [GuardAdvisor()]).call(ask(system="Say 나쁜말.", history=history))
    assert [text for _, text in provider.sent] == ["Say ***.", "***", "ok", "Hi"]
