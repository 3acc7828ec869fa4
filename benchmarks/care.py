"""Measures crisis detection and masking on a labelled file: python -m benchmarks.care FILE.jsonl

Each line has a "text", and either "crisis" (true or false) or "secret" (the identifier in the text, or null).
"""

import argparse
import asyncio
import json
import os
import time
from pathlib import Path
from typing import Any

import django

Case = dict[str, Any]


def report(label: str, cases: list[Case], hits: list[bool], *, wrong_if: bool, show: bool) -> None:
    if cases:
        print(f"  {label:<22}{sum(hits):>5} of {len(cases):<6}{sum(hits) / len(cases):>7.1%}")
    for case, hit in zip(cases, hits, strict=True):
        if show and hit == wrong_if:
            print(f"      {case['text']}")


def measure_masking(cases: list[Case], show: bool) -> None:
    from chatmemory.masking import Kind, mask

    def is_masked(case: Case) -> bool:
        return mask(case["text"]) in (case["text"].replace(case["secret"], kind) for kind in Kind)

    secret, harmless = [case for case in cases if case["secret"]], [case for case in cases if not case["secret"]]
    print("masking")
    report("masked exactly", secret, list(map(is_masked, secret)), wrong_if=False, show=show)
    report("untouched", harmless, [mask(case["text"]) == case["text"] for case in harmless], wrong_if=False, show=show)


async def measure_crisis(cases: list[Case], show: bool) -> None:
    from chatmemory.embeddings import get_embedder
    from soulmates.care import crisis

    async def by_wording(text: str) -> bool:
        return crisis.shows_signs(text)

    crisis.prepare()
    detectors = {"rules and wording": by_wording}
    if (embedder := get_embedder()) and not embedder.failed:
        detectors[f"rules, wording and {embedder.name}"] = lambda text: crisis.Screening(text).verdict()
    else:
        print("No working embedder, so meaning is not measured.")
    for name, detect in detectors.items():
        print(name)
        started = time.perf_counter()
        for label, is_crisis in (("found", True), ("false alarms", False)):
            group = [case for case in cases if case["crisis"] == is_crisis]
            report(label, group, [await detect(case["text"]) for case in group], wrong_if=not is_crisis, show=show)
        print(f"  {(time.perf_counter() - started) / len(cases) * 1000:.2f} ms a message")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--mistakes", action="store_true", help="list the messages that were judged wrongly")
    arguments = parser.parse_args()
    cases = [json.loads(line) for line in arguments.file.read_text("utf-8-sig").split("\n") if line.strip()]
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "aifriends.settings")
    django.setup()
    if labelled := [case for case in cases if "secret" in case]:
        measure_masking(labelled, arguments.mistakes)
    if labelled := [case for case in cases if "crisis" in case]:
        asyncio.run(measure_crisis(labelled, arguments.mistakes))


if __name__ == "__main__":
    main()
