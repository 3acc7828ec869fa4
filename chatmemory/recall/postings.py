"""Finds messages by their terms."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from chatmemory.recall.parts import appended

Keys = NDArray[np.uint64]

FRESH_AFTER = 2000  # messages


def sorted_keys(terms: NDArray[np.uint32], positions: NDArray[np.uint32]) -> Keys:
    keys = terms.astype(np.uint64)
    keys <<= np.uint64(32)
    keys |= positions
    keys.sort()
    return keys


@dataclass(frozen=True)
class Postings:
    """Sorted keys, each a term in its high half and a message's position in its low half."""

    parts: tuple[Keys, ...] = ()

    def extended(self, keys: Keys) -> "Postings":
        return Postings(appended(self.parts, keys, lambda parts: np.sort(np.concatenate(parts), kind="stable")))

    def fresh(self, keys: Keys) -> NDArray[np.uint32]:
        """The positions of those new keys whose term has not been used for a long while."""
        # Keys of one term differ by the distance between their messages, and keys of two by far more.
        keys = keys[np.diff(keys, prepend=np.uint64(0)) > FRESH_AFTER]
        for part in filter(len, self.parts):
            keys = keys[keys - part[part.searchsorted(keys) - 1] > FRESH_AFTER]
        return keys.astype(np.uint32)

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
