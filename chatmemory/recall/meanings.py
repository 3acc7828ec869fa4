"""Finds messages by their vectors."""

import math
import zlib
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from chatmemory.embeddings.base import Embedder, Vectors, unit
from chatmemory.recall.parts import appended

Packed = NDArray[np.int8]

SHORTLIST = 1024
SCALE = 400  # of a centred unit vector in 8 bits; its components seldom pass 0.3
CHUNK = 1024  # rows that are held as floats at once


def space(embedder: Embedder) -> int:
    return zlib.crc32(embedder.name.encode())


def pack(vectors: Vectors) -> Packed:
    """The direction in 8 bits a dimension."""
    packed: Packed = np.rint(vectors * 127 / np.maximum(np.abs(vectors).max(1, keepdims=True), 1e-9)).astype(np.int8)
    return packed


@dataclass(frozen=True)
class Meanings:
    """The vectors of a conversation's first messages, less what they all have in common."""

    centre: Vectors
    centred_on: int  # how many messages the centre was taken from
    parts: tuple[Packed, ...]
    signs: NDArray[np.uint64]  # one bit a dimension, one column a message

    @classmethod
    def of(cls, packed: Packed) -> "Meanings":
        centre = unit(packed[:: len(packed) // 4096 + 1].astype(np.float32)).mean(0)
        return cls(centre, len(packed), (), _signs(packed[:0])).extended(packed)

    def __len__(self) -> int:
        return int(self.signs.shape[1])

    def extended(self, packed: Packed) -> "Meanings":
        rows = np.concatenate([self._centred(packed[at : at + CHUNK]) for at in range(0, len(packed), CHUNK)])
        parts = appended(self.parts, rows, np.concatenate)
        return Meanings(self.centre, self.centred_on, parts, np.concatenate([self.signs, _signs(rows)], axis=1))

    def similarity(self, vector: Vectors) -> Vectors:
        """The cosine with each message: estimated from the signs, then exact for the nearest."""
        query = unit(vector - self.centre)
        if len(self) <= SHORTLIST:
            return self._exact(np.arange(len(self)), query)
        differing = np.bitwise_count(self.signs ^ _signs(query[None])).sum(0, dtype=np.uint16)
        # The share of signs that differ is the angle over π, and near a right angle the cosine is linear in it.
        cosines: Vectors = (len(query) / 2 - differing.astype(np.float32)) * (math.pi / len(query))
        near = np.sort(np.argpartition(differing, SHORTLIST)[:SHORTLIST])
        cosines[near] = self._exact(near, query)
        return cosines

    def _exact(self, positions: NDArray[np.intp], query: Vectors) -> Vectors:
        """The positions ascend."""
        pieces, start = [], 0
        for part in self.parts:
            low, high = positions.searchsorted([start, start + len(part)])
            pieces.append(np.einsum("ij,j->i", part.take(positions[low:high] - start, axis=0), query))
            start += len(part)
        cosines: Vectors = np.concatenate(pieces) / np.float32(SCALE)
        return cosines

    def _centred(self, packed: Packed) -> Packed:
        centred = unit(unit(packed.astype(np.float32)) - self.centre)
        return np.rint(centred * SCALE).clip(-127, 127).astype(np.int8)

    @property
    def nbytes(self) -> int:
        return self.signs.nbytes + sum(part.nbytes for part in self.parts)


def _signs(rows: Packed | Vectors) -> NDArray[np.uint64]:
    bits = np.zeros((len(rows), -(-rows.shape[1] // 64) * 64), bool)
    bits[:, : rows.shape[1]] = rows > 0
    return np.ascontiguousarray(np.packbits(bits, axis=1).view(np.uint64).T)
