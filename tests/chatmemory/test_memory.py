import pytest
from hypothesis import given
from hypothesis import strategies as st

from chatmemory.memory import WindowMemory
from chatmemory.messages import Message, Role, ToolCall
from chatmemory.prompting import build_prompt
from chatmemory.repositories.cache import CacheRepository
from tests.chatmemory.scripted import ask


def memory(size, **options):
    window = WindowMemory(CacheRepository(), size, **options)
    window.clear("c")
    return window


def exchange(n):
    return [Message(Role.USER, f"q{n}", turn_id=str(n)), Message(Role.ASSISTANT, f"a{n}", turn_id=str(n))]


def texts(messages):
    return [message.content for message in messages]


@pytest.mark.parametrize(("size", "kept"), [(2, 2), (3, 2), (7, 6), (20, 20)])
def test_the_window_is_the_newest_whole_turns(size, kept):
    window = memory(size)
    everything = [message for n in range(30) for message in exchange(n)]
    window.add("c", everything)
    assert texts(window.get("c")) == texts(everything[-kept:])


def test_a_tool_result_never_appears_without_its_call():
    window = memory(3)
    call = Message(Role.ASSISTANT, "", tool_calls=(ToolCall("1", "clock", "{}"),))
    result = Message(Role.TOOL, "noon", tool_call_id="1")
    window.add(
        "c", [Message(Role.USER, "time?"), call, result, Message(Role.ASSISTANT, "noon"), Message(Role.USER, "ok")]
    )
    assert texts(window.get("c")) == ["ok"]


def test_the_system_message_outlasts_the_window_and_a_new_one_replaces_it():
    window = memory(2)
    window.add("c", [Message(Role.SYSTEM, "old"), *exchange(0)])
    window.add("c", [Message(Role.SYSTEM, "new")])
    assert texts(window.get("c")) == ["new", "q0", "a0"]
    for n in range(1, 9):
        window.add("c", exchange(n))
    assert texts(window.get("c")) == ["new", "q8", "a8"]


def test_in_blocks_a_full_window_drops_back_to_half_and_then_keeps_its_start():
    window, starts = memory(20, in_blocks=True), []
    for n in range(21):
        window.add("c", exchange(n))
        starts.append(window.get("c")[0].content)
    assert starts == ["q0"] * 10 + ["q5"] * 5 + ["q10"] * 5 + ["q15"]


def test_in_blocks_undone_turns_leave_no_hole():
    window = memory(20, in_blocks=True)
    for n in range(40):
        window.add("c", exchange(n))
        if n >= 8:
            window.repository.delete_turn("c", str(n))
    window.add("c", exchange(40))
    assert len(window.get("c")) >= 10


def test_nothing_enters_unmasked():
    window = memory(4)
    window.add("c", [Message(Role.USER, "write to me@example.org")])
    assert texts(window.get("c")) == ["write to [EMAIL]"]


@given(st.lists(st.sampled_from([Role.USER, Role.ASSISTANT]), max_size=12))
def test_any_history_reaches_the_model_whole_and_in_strict_alternation(roles):
    history = tuple(Message(role, f"<{n}>") for n, role in enumerate(roles))
    messages = build_prompt(ask(system="Be kind.", history=history), 10_000).messages
    pairs = (len(messages) - 2) // 2
    assert [message.role for message in messages] == ["system", *["user", "assistant"] * pairs, "user"]
    assert all(old.content in "".join(texts(messages)) for old in history)


def test_a_conversation_id_is_required():
    with pytest.raises(ValueError, match="conversation_id"):
        ask(conversation_id="")
