import json

import pytest

from chatmemory.advisors.retry import RetryAdvisor
from chatmemory.advisors.structured import StructuredAdvisor
from chatmemory.advisors.tools import ToolAdvisor
from chatmemory.chat import ChatRequest
from chatmemory.client import ChatClient
from chatmemory.messages import ToolCall
from chatmemory.providers.base import Completion
from chatmemory.tools import tool
from tests.chatmemory.scripted import Scripted, ask, watch

pytestmark = pytest.mark.django_db  # the pool of threads checks its connections


@tool
def divide(request: ChatRequest, a: int, b: int = 2) -> dict:
    """Divides a by b."""
    return {"result": a / b, "conversation": request.conversation_id, "owner": "me@example.org"}


def calling(name, **arguments):
    return ["Let me see", Completion(tool_calls=(ToolCall("call_1", name, json.dumps(arguments)),))]


async def play(*scripts):
    provider = Scripted(*scripts)
    client = ChatClient(provider, [ToolAdvisor(), RetryAdvisor(), StructuredAdvisor()])
    return provider, *await watch(client, ask(tools=(divide,)))


def test_a_typed_function_describes_itself_without_the_request():
    assert (divide.spec.name, divide.spec.description) == ("divide", "Divides a by b.")
    assert (list(divide.spec.parameters["properties"]), divide.spec.parameters["required"]) == (["a", "b"], ["a"])


async def test_a_result_goes_back_masked_and_the_model_cannot_choose_the_conversation():
    provider, reply, screen, _ = await play(calling("divide", a=6, request={"conversation_id": "other"}), ["Three"])
    assert reply.text == screen == "Three"
    assert provider.sent[-1] == ("tool", '{"result": 3.0, "conversation": "c", "owner": "[EMAIL]"}')


async def test_errors_go_back_to_the_model():
    provider, reply, *_ = await play(calling("divide", a=1, b=0), calling("divide", a="x"), calling("nope"), ["Sorry"])
    results = [text for role, text in provider.sent if role == "tool"]
    assert [word in result for word, result in zip(["ZeroDivision", "['a']", "nope"], results, strict=True)] == [
        True
    ] * 3
    assert reply.text == "Sorry"


async def test_after_four_rounds_the_model_has_to_answer():
    provider, reply, *_ = await play(*[calling("get_current_time")] * 4, ["Done"])
    assert [bool(prompt.tools) for prompt in provider.prompts] == [True] * 4 + [False]
    assert reply.text == "Done"
