"""Reads labelled sets into chat histories with questions."""

import csv
import json
import random
import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import count, takewhile
from pathlib import Path
from typing import Any

from chatmemory.messages import Message, Role

EXCHANGES = 1500
EXCHANGES_A_DAY = 15
UNANSWERABLE = 5  # LoCoMo's category of questions that have no answer


@dataclass(frozen=True)
class Question:
    kind: str
    text: str
    evidence: frozenset[int]  # sequences, from 1


@dataclass(frozen=True)
class History:
    messages: list[Message]
    questions: list[Question]
    names: tuple[str, str] = ("User", "하루")


def locomo(path: Path) -> list[History]:
    return [_locomo_history(sample) for sample in json.loads(path.read_bytes())]


def _locomo_history(sample: dict[str, Any]) -> History:
    talk, messages, sequences = sample["conversation"], [], {}
    for session in takewhile(talk.__contains__, (f"session_{number}" for number in count(1))):
        start = datetime.strptime(talk[f"{session}_date_time"] + " +0000", "%I:%M %p on %d %B, %Y %z")
        for turn in talk[session]:
            role = Role.USER if turn["speaker"] == talk["speaker_a"] else Role.ASSISTANT
            caption = f" [photo: {turn['blip_caption']}]" if turn.get("blip_caption") else ""
            messages.append(Message(role, turn["text"] + caption, said_at=start))
            sequences[_turn_numbers(turn["dia_id"])[0]] = len(messages)
    questions = []
    for item in sample["qa"]:
        cited = sequences.keys() & _turn_numbers(" ".join(item["evidence"]))
        if cited and item["category"] != UNANSWERABLE:
            questions.append(Question("evidence", item["question"], frozenset(map(sequences.__getitem__, cited))))
    return History(messages, questions, (talk["speaker_a"], talk["speaker_b"]))


def _turn_numbers(text: str) -> list[tuple[int, int]]:
    return [(int(session), int(turn)) for session, turn in re.findall(r"(\d+):(\d+)", text)]


def planted(path: Path, chatter: Path, seed: int, *, long_chatter: bool) -> History:
    """Facts spread evenly among random exchanges. With `long_chatter`, half of those are as long as a fact."""
    facts = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    with chatter.open(encoding="utf-8", newline="") as file:
        everyday = [(row["Q"], row["A"]) for row in csv.DictReader(file)]
    dice = random.Random(seed)
    exchanges = dice.sample(everyday, EXCHANGES)
    for position in range(0, EXCHANGES, 2) if long_chatter else ():
        (said, reply), length = exchanges[position], len(dice.choice(facts)["said"])
        while len(said) < length * 0.8:
            said += " " + dice.choice(everyday)[0]
        exchanges[position] = said, reply
    questions = []
    for number, fact in enumerate(facts):
        position = number * EXCHANGES // len(facts)
        exchanges.insert(position, (fact["said"], fact["reply"]))
        questions += [Question(kind, fact[kind], frozenset([2 * position + 1])) for kind in ("direct", "indirect")]
    start = datetime(2026, 1, 1, 12, tzinfo=UTC)
    messages = [
        Message(role, text, said_at=start + timedelta(number // EXCHANGES_A_DAY, minutes=number % EXCHANGES_A_DAY))
        for number, exchange in enumerate(exchanges)
        for role, text in zip((Role.USER, Role.ASSISTANT), exchange, strict=True)
    ]
    return History(messages, questions)
