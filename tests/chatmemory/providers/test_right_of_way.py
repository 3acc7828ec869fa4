import asyncio
import time

import pytest

from chatmemory.errors import Busy
from chatmemory.providers.right_of_way import RightOfWay


async def now():
    return time.monotonic()


async def test_background_work_waits_until_it_has_been_quiet():
    way = RightOfWay(quiet_seconds=0.3)
    with way.foreground():
        waiting = asyncio.ensure_future(way.background(now))
        await asyncio.sleep(0.3)
        left = time.monotonic()
    assert await waiting >= left + 0.3


async def test_a_call_on_another_thread_stops_background_work():
    way, started = RightOfWay(quiet_seconds=0), asyncio.Event()

    async def work():
        started.set()
        await asyncio.Event().wait()

    def cut_in():
        with way.foreground():
            pass

    running = asyncio.ensure_future(way.background(work))
    await started.wait()
    await asyncio.to_thread(cut_in)
    with pytest.raises(Busy):
        await running
    assert await way.background(now)


async def test_a_deadline_is_not_taken_for_giving_way():
    way = RightOfWay(quiet_seconds=0)
    with pytest.raises(TimeoutError):
        async with asyncio.timeout(0.01):
            await way.background(asyncio.Event().wait)
    assert await way.background(now)
