"""One conversation's index in memory. It is immutable, so threads share it without locks."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chatmemory.recall.entries import TERM, TRAITS
from chatmemory.recall.meanings import Meanings
from chatmemory.recall.postings import Postings, sorted_keys

SITTING_GAP_SECONDS = 3600


@dataclass(frozen=True)
class Snapshot:
    revision: int = 0
    through: int = 0  # it holds every message up to this sequence
    # A column for each field of TRAITS, and for `fresh`, `sitting` and `place`, which depend on earlier messages.
    traits: dict[str, NDArray[Any]] = field(default_factory=dict)
    postings: Postings = field(default_factory=Postings)
    meanings: Meanings | None = None

    def __len__(self) -> int:
        return len(self.traits.get("sequence", ()))

    def extended(self, entries: Sequence[Sequence[bytes]]) -> "Snapshot":
        if not entries:
            return self
        records, terms = (b"".join(column) for column in zip(*entries, strict=True))
        new, start = np.frombuffer(records, TRAITS), len(self)
        positions = np.arange(start, start + len(new), dtype=np.uint32)
        keys = sorted_keys(np.frombuffer(terms, TERM), positions.repeat(new["terms"]))
        columns = {name: new[name] for name in TRAITS.names or ()}
        columns["fresh"] = np.bincount(self.postings.fresh(keys) - start, minlength=len(new)).astype(np.int32)
        traits = {name: np.concatenate([self.traits.get(name, column[:0]), column]) for name, column in columns.items()}
        traits |= _sittings(traits["said_at"])
        return replace(self, through=int(new["sequence"][-1]), traits=traits, postings=self.postings.extended(keys))

    @property
    def nbytes(self) -> int:
        parts = (*self.traits.values(), self.postings, self.meanings)
        return sum(part.nbytes for part in parts if part is not None)


def _sittings(said_at: NDArray[np.int64]) -> dict[str, NDArray[Any]]:
    """Which sitting each message belongs to, and its place in it."""
    opens = np.concatenate([[True], np.abs(np.diff(said_at)) > SITTING_GAP_SECONDS])
    sitting = opens.cumsum() - 1
    return {"sitting": sitting, "place": (np.arange(len(opens)) - np.flatnonzero(opens)[sitting]).astype(np.int32)}
