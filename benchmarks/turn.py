"""CPU per streamed turn and time added before the first word, beside FastAPI + LangGraph.

uv run python -m benchmarks.turn
"""

import argparse
import asyncio
import contextlib
import itertools
import json
import random
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass, field

import aiohttp
import httpx
import psutil

from benchmarks import rig
from tests.players import ApiPlayer, data, history, until
from tests.processes import Program, free_port

CHUNKS, SECONDS = 60, 2
WARM_UP_TURNS = 11  # fills every window
OLDER_MESSAGES = 400  # gives recall something to search; a few more for each player, as no two chats are in step
SETTLE_SECONDS = 7  # lets a round's indexing run, and be counted


@dataclass
class Side:
    name: str
    url: str
    processes: list[subprocess.Popen]
    players: list[tuple[int, str]]  # soulmate id and token
    structured: bool = True
    cpu: float = 0
    first_words: list[float] = field(default_factory=list)


def older_messages(player: int) -> list[str]:
    return rig.chat_lines(OLDER_MESSAGES + 2 * player, player)


def our_side(name: str, program: Program, count: int) -> Side:
    players = [ApiPlayer(program.url, language="ko") for _ in range(count)]
    for seed, player in enumerate(players):
        data(player.upload(history(*older_messages(seed))), 201)
    until(lambda: time.sleep(1) or not any(player.memory()["indexing"] for player in players), 600)
    return Side(name, program.url, program.processes, [(player.soulmate_id, player.token) for player in players])


@contextlib.contextmanager
def peer_side(model_url: str, count: int, *, with_past: bool = False) -> Iterator[Side]:
    port = free_port()
    url, name = f"http://127.0.0.1:{port}", "LangGraph" + ", with the same older messages" * with_past

    def is_up() -> bool:
        with contextlib.suppress(httpx.TransportError):
            return httpx.get(f"{url}/healthz", trust_env=False, verify=False).is_success
        return False

    with tempfile.TemporaryDirectory() as folder:
        script = rig.ROOT / "benchmarks/turn_peer.py"
        process = subprocess.Popen(
            ["uv", "run", "--quiet", "--script", script, str(port), model_url, f"{folder}/peer.db"]
        )
        try:
            until(is_up, 300)
            with httpx.Client(base_url=url, trust_env=False) as http:
                for player in range(count) if with_past else ():
                    http.put(f"/history/{player}", json=older_messages(player)).raise_for_status()
            yield Side(name, url, [process], [(n, "") for n in range(count)], False)
        finally:
            for member in rig.family([process]):
                with contextlib.suppress(psutil.NoSuchProcess):
                    member.kill()


async def play(side: Side, turns: int, dice: random.Random) -> list[float]:
    """Every player sends the next message as soon as the last reply ends. Returns the times to the first word."""
    waits = []

    async def player(http: aiohttp.ClientSession, soulmate_id: int, token: str) -> None:
        await asyncio.sleep(dice.uniform(0, SECONDS))
        for _ in range(turns):
            body, start = {"soulmateId": soulmate_id, "userMessage": rig.sentence(dice)}, time.perf_counter()
            async with http.post("/api/chat/stream", json=body, headers={"Authorization": f"Bearer {token}"}) as stream:
                assert await stream.content.readline() == b"event: delta\n"
                waits.append(time.perf_counter() - start)
                rest = await stream.read()
                assert b"event: done" in rest
                assert time.perf_counter() - start > SECONDS * 0.99

    async with aiohttp.ClientSession(side.url) as http:
        await asyncio.gather(*(player(http, *credentials) for credentials in side.players))
    return waits


def models_own_wait(model_url: str, structured: bool) -> float:
    """Asked directly. A JSON reply's first word comes a few chunks in, which is the model's time, not ours."""
    fields = ["aiMessage", "choices", "affectionDelta", *["emotion", "selfHarmRisk"] * structured]
    kinds = {"emotion": {"enum": ["neutral"]}, "selfHarmRisk": {"type": "boolean"}}
    schema = {"type": "object", "properties": {name: kinds.get(name, {}) for name in fields}}
    reply_format = {"type": "json_schema", "json_schema": {"schema": schema}}
    body = {"messages": [{"role": "user", "content": "Hi"}], "stream": True, "response_format": reply_format}
    waits = []
    with httpx.Client(trust_env=False) as http:
        for _ in range(9):
            start, text = time.perf_counter(), ""
            with http.stream("POST", model_url + "/chat/completions", json=body) as response:
                for line in filter(None, response.iter_lines()):
                    text += json.loads(line.removeprefix("data:"))["choices"][0]["delta"].get("content") or ""
                    if len(text) > len('{"aiMessage": "') * structured:
                        break
                waits.append(time.perf_counter() - start)
    return min(waits)


def report(sides: list[Side], model_url: str) -> None:
    print("| | CPU ms a turn | against the peer | ms added before the first word, p50 | p95 | p95 against the peer |")
    print("|---|---|---|---|---|---|")
    peer = None
    for side in sides:
        own = models_own_wait(model_url, side.structured)
        cuts = statistics.quantiles([(wait - own) * 1000 for wait in side.first_words], n=20)
        cpu, p50, p95 = side.cpu * 1000 / len(side.first_words), cuts[9], cuts[18]
        peer = peer or (cpu, p95)
        print(f"| {side.name} | {cpu:.1f} | {cpu / peer[0]:.2f}× | {p50:.1f} | {p95:.1f} | {p95 / peer[1]:.2f}× |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--players", type=int, default=40)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--turns", type=int, default=5, help="of each player in a round")
    options = parser.parse_args()
    on_sqlite = dict.fromkeys(rig.servers())
    ours = {"`LONG_TERM_MEMORY=off`": on_sqlite | {"LONG_TERM_MEMORY": "off"}, "everything on": on_sqlite}
    if any(rig.servers().values()):
        ours["everything on, on MySQL and Redis"] = {}
    with contextlib.ExitStack() as running:
        start = running.enter_context
        model_url = start(rig.fake_model(CHUNKS, SECONDS))
        sides = [start(peer_side(model_url, options.players, with_past=past)) for past in (False, True)]
        for name, variables in ours.items():
            sides.append(our_side(name, start(rig.product(model_url, **variables)), options.players))
        for side in sides:
            asyncio.run(play(side, WARM_UP_TURNS, random.Random("warm-up")))
        time.sleep(SETTLE_SECONDS)
        for number, side in itertools.product(range(options.rounds), sides):
            # Every side gets the same starting times, since how closely the players follow each other sets the p95.
            dice, before = random.Random(f"round {number}"), rig.cpu_seconds(side.processes)
            side.first_words += asyncio.run(play(side, options.turns, dice))
            time.sleep(SETTLE_SECONDS)
            side.cpu += rig.cpu_seconds(side.processes) - before
        report(sides, model_url)


if __name__ == "__main__":
    main()
