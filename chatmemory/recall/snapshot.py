"""One conversation's index in memory. It is immutable, so threads share it without locks."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chatmemory.recall.entries import TERM, TRAITS
from chatmemory.recall.meanings import Meanings
from chatmemory.recall.postings import Postings


@dataclass(frozen=True)
class Snapshot:
    revision: int = 0
    through: int = 0  # it holds every message up to this sequence
    traits: dict[str, NDArray[Any]] = field(
        default_factory=lambda: {name: np.empty(0, TRAITS[name]) for name in TRAITS.names or ()}
    )
    postings: Postings = field(default_factory=Postings)
    meanings: Meanings | None = None

    def __len__(self) -> int:
        return len(self.traits["sequence"])

    def extended(self, entries: Sequence[tuple[bytes, bytes]]) -> "Snapshot":
        if not entries:
            return self
        traits, terms = (b"".join(column) for column in zip(*entries, strict=True))
        new = np.frombuffer(traits, TRAITS)
        positions = np.arange(len(self), len(self) + len(new), dtype=np.uint32).repeat(new["terms"])
        return replace(
            self,
            through=int(new["sequence"][-1]),
            traits={name: np.concatenate([column, new[name]]) for name, column in self.traits.items()},
            postings=self.postings.extended(np.frombuffer(terms, TERM), positions),
        )

    @property
    def nbytes(self) -> int:
        return len(self) * TRAITS.itemsize + self.postings.nbytes + (self.meanings.nbytes if self.meanings else 0)
