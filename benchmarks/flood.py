"""Holds many turns in flight on one process, and checks that all are stored.

uv run python -m benchmarks.flood --turns 5000
"""

import argparse
import asyncio
import threading
import time

import aiohttp

from benchmarks import rig
from tests.fakes.model_server import ModelServer, Reply
from tests.players import PERSONA
from tests.processes import Program


async def flood(program: Program, model: ModelServer, turns: int) -> str:
    few = asyncio.Semaphore(8)

    async def call(method: str, path: str, headers: dict[str, str], body: object = None) -> dict:
        async with few, http.request(method, path, headers=headers, json=body) as response:
            return (await response.json())["data"]

    async def new_player() -> tuple[dict[str, str], int]:
        headers = {
            "Authorization": "Bearer " + (await call("POST", "/api/players/guest", {}, {"adult": True}))["token"]
        }
        return headers, (await call("POST", "/api/soulmates", headers, PERSONA))["id"]

    async def turn(headers: dict[str, str], soulmate_id: int) -> None:
        body = {"soulmateId": soulmate_id, "userMessage": "안녕"}
        async with http.post("/api/chat/stream", headers=headers, json=body) as response:
            await response.read()

    connector, timeout = aiohttp.TCPConnector(limit=0), aiohttp.ClientTimeout(total=600)
    async with aiohttp.ClientSession(program.url, connector=connector, timeout=timeout) as http:
        players = await asyncio.gather(*(new_player() for _ in range(turns)))
        model.default = Reply("오늘도 고생했어", hold=threading.Event())
        running, start = asyncio.gather(*(turn(*player) for player in players)), time.monotonic()
        while model.open_streams < turns and not running.done():  # noqa: ASYNC110 (the model is on another thread)
            await asyncio.sleep(0.1)
        in_flight, opening, members = model.open_streams, time.monotonic() - start, rig.family([program.server])
        threads, memory = sum(each.num_threads() for each in members), sum(each.memory_info().rss for each in members)
        model.default.hold.set()
        await running
        logs = await asyncio.gather(
            *(call("GET", f"/api/soulmates/{id}/chat/logs", headers) for headers, id in players)
        )
    stored = sum(len(page["logs"]) == 2 for page in logs)
    return f"{in_flight} in flight after {opening:.0f} s, {stored} stored, {threads} threads, {memory >> 20} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=1000, help="needs twice as many open files (ulimit -n)")
    parser.add_argument("--embedder", default="none", choices=["none", "embedded"])
    options = parser.parse_args()
    with (
        ModelServer(record=False) as model,
        rig.product(model.url + "/v1", LLM_TIMEOUT="300", EMBEDDING_PROVIDER=options.embedder) as program,
    ):
        print(asyncio.run(flood(program, model, options.turns)))


if __name__ == "__main__":
    main()
