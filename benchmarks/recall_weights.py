"""Fits the weights of recall's signals to a labelled set, and tests the fit on questions that it has not seen.

    python -m benchmarks.recall_weights locomo10.json
    python -m benchmarks.recall_weights facts.jsonl --chatter ChatbotData.csv --budget 1000

It prints the fit beside chatmemory.recall.ranking.WEIGHTS, and the recall of each. docs/recall.md has the formats.
"""

import argparse
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks import recall_sets
from benchmarks.recall import Stored, set_up
from benchmarks.recall_sets import History, Question
from chatmemory.conf import options
from chatmemory.embeddings import get_embedder

Vector = NDArray[np.float64]

FOLDS = 5  # of facts; LoCoMo has one for each conversation
SLACK = 2.5  # evidence need not come first: a dozen messages, e to this power, fit beside it
RIDGE = 1.0
# Facts among random exchanges teach nothing about time or the flow of talk, and all of them happen to be long.
SET_BY_HAND_FOR_FACTS = (
    *("words in the question before", "words in the sitting", "date", "tells time", "opens a sitting"),
    *("substance", "length"),
)


class Case:
    """A question, with the product's signals for each message of its history."""

    def __init__(self, stored: Stored, question: Question, label: str, fold: int) -> None:
        from chatmemory.recall import cache, ranking, signals
        from chatmemory.recall.query import understand

        self.label, self.fold, self.request = label, fold, stored.request(question.text)
        if not (query := understand(question.text, self.request)):
            raise SystemExit(f"A question of the kind '{question.kind}' is only small talk.")
        self.budget, self.shipped = int(options().recall_budget_chars * query.share), ranking.weights_for(query)
        self.snapshot = cache.current(stored.id, len(stored.messages), len(stored.messages))
        self.older = len(stored.messages) - len(stored.window)
        self.evidence = np.array(sorted(question.evidence)) - 1
        embedder = get_embedder()
        vector = embedder.embed([query.text], query=True)[0] if embedder else None
        found = signals.by_text(self.snapshot, query, self.request.time_zone) | signals.by_meaning(
            self.snapshot, vector
        )
        nothing = np.zeros(len(self.snapshot), np.float32)
        self.signals = np.stack([found.get(name, nothing)[: self.older] for name in self.shipped])

    def recall(self, weights: dict[str, float]) -> float:
        from chatmemory.recall import quoting, ranking, searching

        signals = dict(zip(self.shipped, self.signals, strict=True))
        ranked = ranking.rank(signals, weights, among=self.older, most=searching.most_messages(self.budget))
        chosen = quoting.choose(self.snapshot, ranked, self.request, self.budget, self.budget + searching.LABEL_CHARS)
        return float(np.mean(np.isin(self.evidence, chosen) | (self.evidence >= self.older)))

    def slopes(self, weights: Vector) -> tuple[Vector, Vector]:
        """The gradient and curvature of a logistic loss: each piece of evidence against all the other messages."""
        evidence = self.evidence[self.evidence < self.older]
        scores = weights.astype(np.float32) @ self.signals
        odds = np.exp(scores - scores.max()) + 1e-30
        rivals = odds.copy()
        rivals[evidence] = 0
        missed = rivals.sum() / (rivals.sum() + odds[evidence] * np.exp(SLACK))
        rivals /= rivals.sum()
        typical = self.signals @ rivals
        spread = (self.signals * rivals) @ self.signals.T - np.outer(typical, typical)
        lag = typical[:, None] - self.signals[:, evidence]
        curvature = missed.sum() * spread + (lag * missed * (1 - missed)) @ lag.T
        return lag @ missed / len(self.evidence), curvature / len(self.evidence)


def fit(cases: Sequence[Case], fixed: Sequence[str]) -> dict[str, float]:
    """By Newton's method, from 0. The score becomes the log of a message's odds for each character that it costs."""
    shipped = cases[0].shipped
    free = np.array([name not in fixed for name in shipped])
    weights = np.where(free, 0.0, list(shipped.values()))
    # A question that is asked in several histories is still one question.
    ridge = RIDGE * len(cases) / len({case.request.text for case in cases})
    for _ in range(30):
        gradient, curvature = map(sum, zip(*(case.slopes(weights) for case in cases), strict=True))
        step = np.linalg.solve(
            (curvature + ridge * np.eye(len(free)))[free][:, free], (gradient + ridge * weights)[free]
        )
        weights[free] -= step / max(1, np.abs(step).max())
        if np.abs(step).max() < 0.01:
            break
    fitted = dict(zip(shipped, weights.tolist(), strict=True))
    return fitted if "length" in fixed else fitted | {"length": fitted["length"] - 1}


def report(cases: Sequence[Case], fixed: Sequence[str] = ()) -> None:
    fitted, shipped = fit(cases, fixed), cases[0].shipped
    print(f"{'':<30}{'fitted':>10}{'shipped':>10}")
    for name, weight in fitted.items():
        print(f"{name:<30}{weight:>10.2f}{shipped[name]:>10.2f}")
    folds = {case.fold for case in cases}
    unseen = {fold: fit([case for case in cases if case.fold != fold], fixed) for fold in folds}
    found = defaultdict(list)
    for case in cases:
        found[case.label].append([case.recall(weights) for weights in (fitted, shipped, unseen[case.fold])])
    print(f"\n{'':<30}{'fitted':>10}{'shipped':>10}{'held out':>10}")
    for label, shares in found.items():
        print(f"{label:<30}{''.join(f'{share:>10.1%}' for share in np.mean(shares, axis=0))}")


def conversation_cases(history: History, fold: int) -> list[Case]:
    stored = Stored(history)
    return [Case(stored, question, question.kind, fold) for question in history.questions]


def fact_cases(history: History, suffix: str) -> list[Case]:
    """A fact's two questions follow each other, and share a fold."""
    stored = Stored(history)
    return [Case(stored, each, each.kind + suffix, at // 2 % FOLDS) for at, each in enumerate(history.questions)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("path", type=Path, help="LoCoMo's JSON, or facts as JSON Lines")
    parser.add_argument("--chatter", type=Path, help="a CSV of exchanges, in columns Q and A, to hide the facts among")
    parser.add_argument("--seeds", type=int, default=4, help="draws of chatter, each used both plain and long")
    parser.add_argument("--budget", type=int, default=3000, help="characters to recall")
    given = parser.parse_args()
    if given.path.suffix == ".jsonl" and not given.chatter:
        parser.error("facts need --chatter")
    cases: list[Case] = []
    with tempfile.TemporaryDirectory() as folder:
        set_up(folder, given.budget)
        if given.chatter:
            for long, suffix in ((False, ""), (True, ", long chatter")):
                for seed in range(1, given.seeds + 1):
                    cases += fact_cases(recall_sets.planted(given.path, given.chatter, seed, long_chatter=long), suffix)
        else:
            for fold, history in enumerate(recall_sets.locomo(given.path)):
                cases += conversation_cases(history, fold)
    report(cases, SET_BY_HAND_FOR_FACTS if given.chatter else ())


if __name__ == "__main__":
    main()
