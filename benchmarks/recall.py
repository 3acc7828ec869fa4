"""Measures how much of the evidence for a question reaches the model, and how long finding it takes.

    python -m benchmarks.recall locomo10.json
    python -m benchmarks.recall facts.jsonl --chatter ChatbotData.csv --budget 1000
    python -m benchmarks.recall

Without a data set it measures latency on long made-up conversations. docs/recall.md describes the formats.
"""

import argparse
import asyncio
import os
import random
import tempfile
import time
import uuid
from collections import defaultdict
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TypeVar

import django
import numpy as np
from django.conf import settings
from django.core.management import call_command

from benchmarks import recall_sets
from benchmarks.recall_sets import History
from benchmarks.rig import chat_lines, sentence
from chatmemory.chat import ChatRequest
from chatmemory.conf import options
from chatmemory.embeddings import get_embedder
from chatmemory.messages import Message, Role

WINDOWS = (3, 10, 20, 30)
QUERIES = 200

T = TypeVar("T")
Method = Callable[[str], Awaitable[list[Message]]]


class Stored:
    """A history that has been saved and indexed as the product does it."""

    def __init__(self, history: History) -> None:
        from chatmemory import recall
        from chatmemory.repositories.database import DatabaseRepository

        self.id, self.names, self.repository = uuid.uuid4().hex, history.names, DatabaseRepository()
        self.repository.append(self.id, history.messages)
        started = time.process_time()
        while recall.index(self.id):
            pass
        self.seconds_to_index = time.process_time() - started
        self.messages = self.repository.last(self.id, len(history.messages))
        self.window = self.messages[-options().max_messages :]

    def request(self, text: str) -> ChatRequest:
        user, assistant = self.names
        request = ChatRequest(
            conversation_id=self.id, text=text, history=tuple(self.window), user_name=user, assistant_name=assistant
        )
        request.context.window_start = self.window[0].sequence
        return request

    async def product(self, text: str) -> list[Message]:
        from chatmemory.advisors.recall import RecallAdvisor
        from chatmemory.threads import in_thread

        request, advisor = self.request(text), RecallAdvisor()
        await advisor.before(await in_thread(advisor.load, request))
        return request.context.recalled + self.window

    def last(self, count: int) -> Method:
        from chatmemory.threads import in_thread

        return lambda text: in_thread(self.repository.last, self.id, count)

    def top_k(self) -> dict[str, Method]:
        """The window, and the nearest older messages by plain cosine until the budget is spent."""
        if not (embedder := get_embedder()):
            return {}
        older = self.messages[: -len(self.window)]
        vectors, lengths = embedder.embed([each.content for each in older]), np.array([len(m.content) for m in older])

        async def nearest(text: str) -> list[Message]:
            order = np.argsort(-(vectors @ embedder.embed([text], query=True)[0]))
            return [older[at] for at in order[lengths[order].cumsum() <= options().recall_budget_chars]] + self.window

        return {"vector top-k": nearest}


class Timings:
    HEADING = f"{'CPU ms':>9}{'p50 ms':>9}{'p95 ms':>9}"

    def __init__(self) -> None:
        self.cpu: list[float] = []
        self.wall: list[float] = []

    async def run(self, method: Callable[[str], Awaitable[T]], text: str) -> T:
        if embedder := get_embedder():
            embedder.forget_recent()
        cpu, wall = time.process_time(), time.perf_counter()
        result = await method(text)
        self.wall.append((time.perf_counter() - wall) * 1000)
        self.cpu.append((time.process_time() - cpu) * 1000)
        return result

    @property
    def p95(self) -> float:
        return float(np.percentile(self.wall, 95))

    def __str__(self) -> str:
        return f"{np.mean(self.cpu):>9.1f}{np.median(self.wall):>9.1f}{self.p95:>9.1f}"


def measure_recall(histories: list[History]) -> None:
    found: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    times: dict[str, Timings] = defaultdict(Timings)

    async def ask(history: History, name: str, method: Method) -> None:
        for question in history.questions:
            messages = await times[name].run(method, question.text)
            hits = question.evidence.intersection(message.sequence for message in messages)
            found[name][question.kind].append(len(hits) / len(question.evidence))

    for history in histories:
        stored = Stored(history)
        methods = {f"window of {size}": stored.last(size) for size in WINDOWS} | stored.top_k()
        for name, method in (methods | {"product": stored.product}).items():
            asyncio.run(ask(history, name, method))
    print(f"{len(times['product'].wall)} questions, {options().recall_budget_chars} characters")
    print(f"{'':<14}{''.join(f'{kind:>10}' for kind in found['product'])}{Timings.HEADING}")
    for name, kinds in found.items():
        print(f"{name:<14}{''.join(f'{np.mean(hits):>10.1%}' for hits in kinds.values())}{times[name]}")


def measure_latency(sizes: list[int]) -> None:
    dice, embedder = random.Random(1), get_embedder()
    times: dict[str, Timings] = defaultdict(Timings)
    methods = {"embedding alone": embedder.embed_live} if embedder else {}
    for size in sizes:
        lines = chat_lines(size)
        stored = Stored(History([Message(Role.ASSISTANT if n % 2 else Role.USER, lines[n]) for n in range(size)], []))
        asyncio.run(times[f"first at {size:,}"].run(stored.product, sentence(dice)))
        print(f"{size:,} messages took {stored.seconds_to_index:.1f} CPU seconds to index")
        methods[f"recall at {size:,}"] = stored.product

    async def alternate() -> None:
        for _ in range(QUERIES):
            text = sentence(dice)
            for name, method in methods.items():
                await times[name].run(method, text)

    asyncio.run(alternate())
    print(f"{'':<20}{Timings.HEADING}{'p95 ratio':>11}")
    for name, timings in times.items():
        print(f"{name:<20}{timings}{timings.p95 / times[next(iter(methods))].p95:>11.2f}")


def set_up(folder: str, budget: int) -> None:
    """chatmemory alone on SQLite, with the EMBEDDING_ variables of the environment."""
    embedding = {name: value for name, value in os.environ.items() if name.startswith("EMBEDDING_")}
    database = {"ENGINE": "django.db.backends.sqlite3", "NAME": Path(folder) / "recall.sqlite3", "CONN_MAX_AGE": None}
    settings.configure(
        INSTALLED_APPS=["chatmemory"],
        DATABASES={"default": database | {"OPTIONS": {"init_command": "PRAGMA journal_mode=WAL"}}},
        CHATMEMORY=embedding | {"RECALL_BUDGET_CHARS": budget},
    )
    django.setup()
    call_command("migrate", verbosity=0)
    if embedder := get_embedder():
        embedder.prepare()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("path", nargs="?", type=Path, help="LoCoMo's JSON, or facts as JSON Lines")
    parser.add_argument("--chatter", type=Path, help="a CSV of exchanges, in columns Q and A, to hide the facts among")
    parser.add_argument("--long-chatter", action="store_true", help="make half of the chatter as long as the facts")
    parser.add_argument("--seeds", type=int, default=4, help="draws of chatter")
    parser.add_argument("--budget", type=int, default=3000, help="characters to recall")
    parser.add_argument("--sizes", type=int, nargs="+", default=[200, 20_000], help="messages, for latency")
    given = parser.parse_args()
    if given.path and given.path.suffix == ".jsonl" and not given.chatter:
        parser.error("facts need --chatter")
    with tempfile.TemporaryDirectory() as folder:
        set_up(folder, given.budget)
        if not given.path:
            measure_latency(given.sizes)
        elif given.chatter:
            seeds, long = range(1, given.seeds + 1), given.long_chatter
            measure_recall([recall_sets.planted(given.path, given.chatter, seed, long_chatter=long) for seed in seeds])
        else:
            measure_recall(recall_sets.locomo(given.path))


if __name__ == "__main__":
    main()
