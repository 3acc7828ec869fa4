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

Method = Callable[[str], Awaitable[list[Message]]]


class Stored:
    """A history that has been saved and indexed as the product does it."""

    def __init__(self, history: History) -> None:
        from chatmemory import recall
        from chatmemory.repositories.database import DatabaseRepository

        self.id, self.names, self.repository = uuid.uuid4().hex, history.names, DatabaseRepository()
        self.repository.append(self.id, history.messages)
        started = time.perf_counter()
        while recall.index(self.id):
            pass
        self.seconds_to_index = time.perf_counter() - started
        self.messages = self.repository.last(self.id, len(history.messages))
        self.window = self.messages[-options().max_messages :]

    async def product(self, text: str) -> list[Message]:
        from chatmemory.advisors.recall import RecallAdvisor

        user, assistant = self.names
        request = ChatRequest(
            conversation_id=self.id, text=text, history=tuple(self.window), user_name=user, assistant_name=assistant
        )
        request.context.window_start = self.window[0].sequence
        await RecallAdvisor().before(request)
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


async def timed(method: Callable[[str], Awaitable[object]], text: str) -> tuple[object, float]:
    if embedder := get_embedder():
        embedder.forget_recent()
    started = time.perf_counter()
    return await method(text), (time.perf_counter() - started) * 1000


def measure_recall(histories: list[History]) -> None:
    found: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    times: dict[str, list[float]] = defaultdict(list)

    async def ask(history: History, name: str, method: Method) -> None:
        for question in history.questions:
            messages, milliseconds = await timed(method, question.text)
            hits = question.evidence.intersection(message.sequence for message in messages)
            found[name][question.kind].append(len(hits) / len(question.evidence))
            times[name].append(milliseconds)

    for history in histories:
        stored = Stored(history)
        methods = {f"window of {size}": stored.last(size) for size in WINDOWS} | stored.top_k()
        for name, method in (methods | {"product": stored.product}).items():
            asyncio.run(ask(history, name, method))
    print(f"{len(times['product'])} questions, {options().recall_budget_chars} characters")
    print(f"{'':<14}{''.join(f'{kind:>10}' for kind in found['product'])}{'p50 ms':>9}{'p95 ms':>9}")
    for name, kinds in found.items():
        median, slow = np.percentile(times[name], [50, 95])
        print(f"{name:<14}{''.join(f'{np.mean(hits):>10.1%}' for hits in kinds.values())}{median:>9.1f}{slow:>9.1f}")


def measure_latency(sizes: list[int]) -> None:
    dice, embedder = random.Random(1), get_embedder()
    times: dict[str, list[float]] = defaultdict(list)
    methods = {"embedding alone": embedder.embed_live} if embedder else {}
    for size in sizes:
        lines = chat_lines(size)
        stored = Stored(History([Message(Role.ASSISTANT if n % 2 else Role.USER, lines[n]) for n in range(size)], []))
        cold = asyncio.run(timed(stored.product, sentence(dice)))[1]
        print(f"{size:,} messages: indexed in {stored.seconds_to_index:.1f} s, first recall in {cold:.0f} ms")
        methods[f"recall at {size:,}"] = stored.product

    async def alternate() -> None:
        for _ in range(QUERIES):
            text = sentence(dice)
            for name, method in methods.items():
                times[name].append((await timed(method, text))[1])

    asyncio.run(alternate())
    print(f"{'':<20}{'p50 ms':>9}{'p95 ms':>9}{'p95 ratio':>11}")
    first = np.percentile(next(iter(times.values())), 95)
    for name, values in times.items():
        median, slow = np.percentile(values, [50, 95])
        print(f"{name:<20}{median:>9.1f}{slow:>9.1f}{slow / first:>11.2f}")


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
