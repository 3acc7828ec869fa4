"""A classifier over a message's cues and runs of letters. It needs no embedder."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from soulmates.care.learning import UNFAMILIAR, cached, targets
from soulmates.care.rules import Passage, Reading

Floats = NDArray[np.float32]
Hashes = NDArray[np.uint32]
Cues = NDArray[np.uint64]

_SHORTEST_RUN, _LONGEST_RUN = 3, 7
_RUNS_WEIGHT, _RIDGE = 1.5, 0.5
_LIKENESS = np.exp(-0.15 * np.arange(65, dtype=np.float32))  # of two passages, by the number of cues they differ in
_CHANCE = 0.15  # taken off for each doubling of a message's passages, since the worst of many looks bad by chance
_MAX_STEPS, _TOLERANCE = 200, 0.01


@dataclass(frozen=True)
class Wording:
    """Kernel ridge regression. Passages are alike when they have much the same cues, and when they share rare runs."""

    runs: Hashes  # in rising order
    rarities: Floats
    run_weights: Floats
    cues: Cues
    cue_weights: Floats

    @classmethod
    def load(cls) -> Self:
        return cls(**cached("wording", lambda examples: vars(cls.fit(examples))))

    @classmethod
    def fit(cls, examples: dict[str, bool]) -> Self:
        passages = [max(Reading(text).passages(), key=lambda passage: passage.cues.bit_count()) for text in examples]
        each = [_runs(passage.text) for passage in passages]
        rows = np.repeat(np.arange(len(each)), [len(runs) for runs in each])
        runs, columns, counts = np.unique(np.concatenate(each), return_inverse=True, return_counts=True)
        rarities = np.log((len(each) + 1) / (counts + 1))
        values = np.sqrt(_RUNS_WEIGHT * rarities[columns] / np.bincount(rows, rarities[columns])[rows])
        cues, kinds = np.unique(np.array([passage.cues for passage in passages], np.uint64), return_inverse=True)
        alike = np.fromiter((_likeness(one, cues) for one in cues), (np.float32, len(cues)), len(cues))

        def spread(weights: Floats) -> tuple[Floats, Floats]:
            """The examples' weights as weights of runs and of sets of cues."""
            by_run, by_cues = np.bincount(columns, values * weights[rows]), np.bincount(kinds, weights)
            return by_run.astype(np.float32), by_cues.astype(np.float32)

        def scores(weights: Floats) -> Floats:
            by_run, by_cues = spread(weights)
            total = np.bincount(rows, values * by_run[columns], len(each)) + np.einsum("ij,j", alike, by_cues)[kinds]
            return np.asarray(total + _RIDGE * weights, np.float32)

        by_run, by_cues = spread(_solve(scores, targets(list(examples.values()))))
        run_weights = (by_run * np.sqrt(_RUNS_WEIGHT * rarities)).astype(np.float32)
        return cls(runs, rarities.astype(np.float32), run_weights, cues, by_cues)

    def score(self, reading: Reading) -> float:
        """Of the most worrying passage: about 1 for a crisis and -1 for a harmless message."""
        scores = [self._score(passage) for passage in reading.passages()]
        return max(scores) - _CHANCE * float(np.log2(len(scores)))

    def _score(self, passage: Passage) -> float:
        runs = _runs(passage.text)
        places = np.searchsorted(self.runs, runs) % len(self.runs)
        known = places[self.runs[places] == runs]
        rarity = self.rarities[known].sum() + self.rarities.max() * (len(runs) - len(known))
        by_runs = self.run_weights[known].sum() / np.sqrt(max(rarity, 1))
        return UNFAMILIAR + float(by_runs + _likeness(np.uint64(passage.cues), self.cues) @ self.cue_weights)


def _likeness(cues: np.uint64, others: Cues) -> Floats:
    likeness: Floats = _LIKENESS[np.bitwise_count(cues ^ others)]
    return likeness


def _runs(text: str) -> Hashes:
    """A hash of each run of letters. Hangul is taken apart, so that a misspelt or inflected word keeps most runs."""
    letters = np.frombuffer(unicodedata.normalize("NFD", f" {text.strip()} ").encode("utf-32-le"), np.uint32)
    hashes = [letters]
    for offset in range(1, _LONGEST_RUN):
        hashes.append(hashes[-1][:-1] * np.uint32(16777619) + letters[offset:])
    return np.unique(np.concatenate(hashes[_SHORTEST_RUN - 1 :]))


def _solve(multiply: Callable[[Floats], Floats], wanted: Floats) -> Floats:
    """By conjugate gradients, which spares the memory for a matrix of all examples against all."""
    solution, rest, direction = np.zeros_like(wanted), wanted, wanted
    for _ in range(_MAX_STEPS):
        error = float(rest @ rest)
        if error < _TOLERANCE**2 * len(wanted):
            break
        product = multiply(direction)
        step = error / float(direction @ product)
        solution, rest = solution + step * direction, rest - step * product
        direction = rest + float(rest @ rest) / error * direction
    return solution
