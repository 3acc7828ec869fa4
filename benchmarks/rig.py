"""What the serving benchmarks share: a fake model in a process of its own, the product, and made-up chat."""

import contextlib
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import psutil

from tests.processes import Program

ROOT = Path(__file__).resolve().parent.parent
WHEN = ["오늘", "어제", "지난 주말에", "아침에", "퇴근하고", "방금", "점심때", "밤늦게"]
WHO = ["동생이랑", "팀장님이랑", "혼자", "고등학교 친구랑", "엄마랑", "옆집 할머니랑", "동호회 사람들이랑"]
WHAT = [
    "칼국수를 먹었는데",
    "전시회에 갔는데",
    "자전거를 탔는데",
    "이삿짐을 쌌는데",
    "영화를 봤는데",
    "병원에 다녀왔는데",
]
HOW = ["생각보다 좋았어", "너무 피곤하더라", "괜히 서운했어", "계속 웃음이 났어", "돈만 날렸어", "또 하고 싶어"]


def sentence(dice: random.Random) -> str:
    """Hardly ever the same twice, so that no cache of embeddings helps."""
    when, who, what, how = (dice.choice(words) for words in (WHEN, WHO, WHAT, HOW))
    return f"{when} {dice.randint(1, 12)}시쯤 {who} {what} {how}"


def chat_lines(messages: int, seed: int = 0) -> list[str]:
    dice = random.Random(seed)
    return [">" * (n % 2) + sentence(dice) for n in range(messages)]


@contextlib.contextmanager
def fake_model(chunks: int, seconds: float) -> Iterator[str]:
    command = [sys.executable, "-m", "tests.fakes.model_server", "--chunks", str(chunks), "--seconds", str(seconds)]
    with subprocess.Popen([*command, "--port", "0"], cwd=ROOT, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().split()[-1] + "/v1"
        finally:
            process.terminate()


def servers() -> dict[str, str | None]:
    return {name: os.environ.get(f"BENCHMARK_{name}") for name in ("DATABASE_URL", "REDIS_URL")}


@contextlib.contextmanager
def product(model_url: str, **variables: str | None) -> Iterator[Program]:
    """On SQLite, or on the throwaway servers in BENCHMARK_DATABASE_URL and BENCHMARK_REDIS_URL."""
    settings = {"LLM_PROVIDER": "openai", "LLM_MODEL": "fake", "LLM_BASE_URL": model_url, "RATE_LIMITS": "off"}
    settings |= servers() | variables
    with tempfile.TemporaryDirectory() as folder:
        program = Program(Path(folder), **settings)
        try:
            program.serve()
            for command in ("worker", "beat") if settings["REDIS_URL"] else ():
                program.spawn(command)
            yield program
        finally:
            program.kill()


def family(processes: list[subprocess.Popen]) -> list[psutil.Process]:
    parents = [psutil.Process(process.pid) for process in processes]
    return parents + [child for parent in parents for child in parent.children(recursive=True)]


def cpu_seconds(processes: list[subprocess.Popen]) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in family(processes))
