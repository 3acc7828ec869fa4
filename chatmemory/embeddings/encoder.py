"""Runs the converted embedder on ONNX Runtime. That releases the GIL, so indexing never queues a turn."""

import json
import os
import threading
import weakref
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import tiktoken

from chatmemory.embeddings.base import Vectors

GRAPH, VOCABULARY, LAYOUT = "graph.onnx", "vocabulary.txt", "layout.json"
MAX_TOKENS = 192
BATCH_TOKENS = 256
MAX_PADDING = 10
COMMON_TOKENS = 4096
HIDDEN = -1e9  # in a mask


def start_session(graph: Path) -> Any:
    # ONNX Runtime reports to Microsoft from the moment it is imported, unless this is set.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(graph, settings, providers=["CPUExecutionProvider"])


def _of_similar_length(tokens: list[list[int]]) -> Iterator[list[int]]:
    """Batches of positions, in which padding costs less than another run would."""
    batch: list[int] = []
    longest = 0
    for position in sorted(range(len(tokens)), key=lambda position: -len(tokens[position])):
        length = len(tokens[position])
        if batch and (longest - length > MAX_PADDING or (len(batch) + 1) * longest > BATCH_TOKENS):
            yield batch
            batch = []
        longest = longest if batch else length
        batch.append(position)
    yield batch


class Encoder:
    def __init__(self, folder: Path, weights_file: Path) -> None:
        self._layout = json.loads((folder / LAYOUT).read_bytes())
        self._session = start_session(folder / GRAPH)
        with (folder / VOCABULARY).open() as lines:
            ranks = {bytes.fromhex(line): rank for rank, line in enumerate(lines)}
        self._known = len(ranks)
        for byte in range(256):  # the model has no token for some, such as control codes, but tiktoken needs one
            ranks.setdefault(bytes([byte]), len(ranks))
        # The same tokens as the `tokenizers` library makes, in half its memory.
        self._tokenizer = tiktoken.Encoding(
            "embedder", pat_str=self._layout["pattern"], mergeable_ranks=ranks, special_tokens={}
        )
        self._weights, self._reading = weights_file.open("rb", buffering=0), threading.Lock()
        weakref.finalize(self, self._weights.close)
        self._row = lru_cache(COMMON_TOKENS)(self._read_row)  # each read would wait for the GIL again
        distances = np.abs(np.subtract.outer(np.arange(MAX_TOKENS), np.arange(MAX_TOKENS)))
        self._reach = np.where(distances > self._layout["local_attention"] // 2, HIDDEN, 0).astype(np.float32)

    def encode(self, texts: Sequence[str]) -> Vectors:
        tokens = [self.tokens(text) for text in texts]
        vectors: dict[int, Vectors] = {}
        for batch in _of_similar_length(tokens):
            vectors.update(zip(batch, self._run([tokens[position] for position in batch]), strict=True))
        return np.stack([vectors[position] for position in range(len(texts))])

    def _run(self, texts: list[list[int]]) -> Vectors:
        longest = max(map(len, texts))
        rows = self._rows([ids + ids[-1:] * (longest - len(ids)) for ids in texts])
        unpadded = np.zeros((len(texts), 1, longest, longest), np.float32)
        for mask, ids in zip(unpadded, texts, strict=True):
            mask[..., len(ids) :] = HIDDEN
        inputs = {"tokens": rows, "global": unpadded, "local": unpadded + self._reach[:longest, :longest]}
        vectors: Vectors = self._session.run(None, inputs)[0]
        return vectors

    def tokens(self, text: str) -> list[int]:
        ids = [token for token in self._tokenizer.encode_ordinary(text) if token < self._known]
        return [self._layout["cls_token_id"], *ids[: MAX_TOKENS - 2], self._layout["sep_token_id"]]

    def _rows(self, texts: list[list[int]]) -> Vectors:
        halves = np.frombuffer(b"".join(map(self._row, chain(*texts))), "<u2")  # bfloat16: the upper half of a float
        return (halves.astype(np.uint32) << 16).view(np.float32).reshape(len(texts), len(texts[0]), -1)

    def _read_row(self, token: int) -> bytes:
        """The table of tokens is most of the model. It stays on disk: mapped, it would fill memory bit by bit."""
        size = 2 * self._layout["hidden_size"]
        with self._reading:
            self._weights.seek(self._layout["table_at"] + token * size)
            return self._weights.read(size)
