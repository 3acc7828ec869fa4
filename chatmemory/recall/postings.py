"""Finds messages by their terms."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from chatmemory.recall.parts import appended

Keys = NDArray[np.uint64]


@dataclass(frozen=True)
class Postings:
    """Sorted keys, each a term in its high half and a message's position in its low half."""

    parts: tuple[Keys, ...] = ()

    def extended(self, terms: NDArray[np.uint32], positions: NDArray[np.uint32]) -> "Postings":
        keys = terms.astype(np.uint64) << np.uint64(32)
        keys |= positions
        keys.sort()
        return Postings(appended(self.parts, keys, lambda parts: np.sort(np.concatenate(parts), kind="stable")))

    def holders(self, terms: Sequence[int]) -> list[NDArray[np.uint32]]:
        """For each term, the positions of the messages that hold it."""
        first = np.array(terms, np.uint64) << np.uint64(32)
        last = first | np.uint64(0xFFFFFFFF)
        found = []
        for part in self.parts:
            spans = zip(part.searchsorted(first).tolist(), part.searchsorted(last).tolist(), strict=True)
            found.append([part[start:end] for start, end in spans])
        return [np.concatenate(pieces, dtype=np.uint32, casting="unsafe") for pieces in zip(*found, strict=True)]

    @property
    def nbytes(self) -> int:
        return sum(part.nbytes for part in self.parts)
