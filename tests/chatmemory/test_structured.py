import asyncio
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from chatmemory.advisors.structured import StructuredAdvisor
from chatmemory.client import ChatClient
from chatmemory.errors import UnusableReply
from chatmemory.prompting import strict_schema
from tests.chatmemory.scripted import Scripted, ask, watch


class Answer(BaseModel):
    text: str
    options: list[str] = []


def play(raw, size=1):
    provider = Scripted([raw[at : at + size] for at in range(0, len(raw), size)])
    return asyncio.run(watch(ChatClient(provider, [StructuredAdvisor()]), ask(schema=Answer)))


@given(st.text(min_size=1).filter(str.strip), st.booleans(), st.integers(1, 9))
def test_only_the_text_streams_wherever_the_json_is_cut(text, escaped, size):
    reply, screen, ever = play(json.dumps({"text": text, "options": ["x"]}, ensure_ascii=escaped), size)
    assert reply.text == screen == text
    assert all(text.startswith(shown) for shown in ever)


@pytest.mark.parametrize("raw", ['```json\n{"text": "Hi there"}\n```', '{"options": ["text"], "text": "Hi there"}'])
def test_a_code_fence_or_another_order_of_keys_still_streams(raw):
    reply, _, ever = play(raw)
    assert (reply.text, ever[0]) == ("Hi there", "H")


@pytest.mark.parametrize(
    "raw",
    [
        "",
        "Hi",
        "[]",
        '{"text": " "}',
        '{"text": 5}',
        '{"text": "cut',
        '{"text": "\\ud800"}',
        '{"text": "' + "a" * 60_000 + '"}',
        '{"text":' + "[" * 5000,
    ],
    ids=lambda raw: raw[:14],
)
def test_anything_else_is_unusable(raw):
    with pytest.raises(UnusableReply):
        play(raw, 50)


def test_the_schema_is_strict():
    schema = strict_schema(Answer)
    assert (schema["required"], schema["additionalProperties"]) == (["text", "options"], False)
