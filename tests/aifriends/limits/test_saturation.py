import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from aifriends.limits.saturation import QueueAdvisor, Slots
from chatmemory.errors import Busy
from tests.fakes.model_server import Reply
from tests.players import error, until


async def visit(slot):
    async with slot:
        return True


def test_a_turn_that_finds_no_slot_gets_busy_and_leaves_no_trace(new_player, model, settings, configure):
    settings.LLM_CONCURRENCY, settings.LLM_QUEUE_SECONDS = 1, 0.2
    configure()  # builds the advisors again
    first, second, gate = new_player(), new_player(), threading.Event()
    model.script = [Reply(hold=gate)]
    with ThreadPoolExecutor() as pool:
        turn = pool.submit(first.say, "hello")
        until(lambda: model.calls)
        refusal = second.send("hello")
        gate.set()
        assert turn.result()["outcome"] == "ok"
    assert (error(refusal, 503)["code"], refusal.headers["Retry-After"]) == ("AI_BUSY", "10")
    assert (len(model.calls), second.log()) == (1, [])
    assert second.say("hello")["outcome"] == "ok"


@pytest.mark.parametrize(
    ("provider", "chosen", "size"), [("embedded", None, 1), ("openai", None, 0), ("openai", 4, 4), ("embedded", 0, 0)]
)
def test_the_provider_sets_the_default(settings, configure, provider, chosen, size):
    settings.LLM_CONCURRENCY = chosen
    configure(provider=provider, model="")
    assert QueueAdvisor().slots.size == size


@pytest.mark.parametrize("cancelled", [[], [0], [3], [0, 3, 4], [7, 1, 19]])
async def test_calls_run_in_order_and_never_too_many_whoever_gives_up(cancelled):
    slots, started, running, peaks = Slots(3), [], set(), []

    async def call(number):
        async with slots.hold(5):
            started.append(number)
            running.add(number)
            peaks.append(len(running))
            try:
                await asyncio.sleep(0.002 * (1 + number % 3))
            finally:
                running.remove(number)

    tasks = [asyncio.create_task(call(number)) for number in range(20)]
    await asyncio.sleep(0)
    for number in cancelled:
        tasks[number].cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
    assert started == [number for number in range(20) if number < 3 or number not in cancelled]
    assert max(peaks) == 3


async def test_a_slot_passes_between_event_loops():
    slots = Slots(1)
    async with slots.hold(0):
        other = asyncio.create_task(asyncio.to_thread(asyncio.run, visit(slots.hold(5))))
        await asyncio.sleep(0.05)
        assert not other.done()
    assert await other


async def test_background_work_waits_for_players_and_never_the_other_way_round():
    slots = Slots(1)
    async with slots.borrow(0):
        assert await visit(slots.hold(0))
        with pytest.raises(Busy):
            await visit(slots.borrow(0.01))
    async with slots.hold(0):
        background = asyncio.create_task(visit(slots.borrow(5)))
        await asyncio.sleep(0.01)
        assert not background.done()
    assert await background
