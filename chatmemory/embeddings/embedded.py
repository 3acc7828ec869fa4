"""A local model on ONNX Runtime, in this process. It releases the GIL, so indexing never queues a turn."""

import json
import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from gguf.utility import SafetensorsLocal
from tokenizers import Tokenizer, Truncation

from chatmemory.conf import Options
from chatmemory.embeddings.base import Embedder, Vectors
from chatmemory.embeddings.modernbert import Graph
from chatmemory.errors import ModelError
from chatmemory.llama.store import downloaded

MODELS = ("ibm-granite/granite-embedding-97m-multilingual-r2", "ibm-granite/granite-embedding-311m-multilingual-r2")
MAX_TOKENS = 192
BATCH_TOKENS = 256


class EmbeddedEmbedder(Embedder):
    def __init__(self, options: Options) -> None:
        super().__init__()
        self.name = options.embedding_model or MODELS[0]

    def _load(self) -> None:
        if self.name not in MODELS:
            raise ModelError(f"With the embedded embedder, EMBEDDING_MODEL must be {' or '.join(MODELS)}.")
        files = [downloaded(self.name, name) for name in ("config.json", "tokenizer.json", "model.safetensors")]
        try:
            self._encoder = _Encoder(*files)
        except Exception as error:  # the libraries share no narrower class
            cause, folder = type(error).__name__, files[0].parent
            raise ModelError(f"Could not load the embedder ({cause}): delete {folder} to fetch it again.") from error

    def _embed(self, texts: Sequence[str], query: bool) -> Vectors:
        return self._encoder.encode(texts)


def start_session(graph: bytes) -> Any:
    # ONNX Runtime reports to Microsoft from the moment it is imported, unless this is set.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(graph, settings, providers=["CPUExecutionProvider"])


class _Encoder:
    def __init__(self, config_file: Path, tokenizer_file: Path, weights_file: Path) -> None:
        config, weights = json.loads(config_file.read_bytes()), SafetensorsLocal(weights_file)
        self._tokenizer = Tokenizer.from_file(tokenizer_file).compile()
        # Most of the file is the table of tokens. It stays on disk, and only the rows in use are read.
        self._tensors = {
            name: tensor.mmap_bytes().reshape(*tensor.shape[:-1], -1) for name, tensor in weights.tensors.items()
        }
        distances = np.abs(np.subtract.outer(np.arange(MAX_TOKENS), np.arange(MAX_TOKENS)))
        self._reach = np.where(distances > config["local_attention"] // 2, -1e9, 0).astype(np.float32)
        self._session = start_session(Graph(config, self._weights, MAX_TOKENS).serialized())

    def encode(self, texts: Sequence[str]) -> Vectors:
        """Texts of one length run together, which needs no padding."""
        tokens = [self._tokens(text) for text in texts]
        by_length = defaultdict(list)
        for position, ids in enumerate(tokens):
            by_length[len(ids)].append(position)
        vectors: dict[int, Vectors] = {}
        for length, positions in by_length.items():
            size = BATCH_TOKENS // length
            for start in range(0, len(positions), size):
                batch = positions[start : start + size]
                rows = self._weights("embeddings.tok_embeddings.weight", np.array([tokens[at] for at in batch]))
                inputs = {"tokens": rows, "reach": self._reach[None, None, :length, :length]}
                vectors.update(zip(batch, self._session.run(None, inputs)[0], strict=True))
        return np.stack([vectors[position] for position in range(len(texts))])

    def _tokens(self, text: str) -> list[int]:
        limit = Truncation(MAX_TOKENS)
        return self._tokenizer.encode(text, encode_special_tokens=True, padding=None, truncation=limit).ids

    def _weights(self, name: str, rows: np.ndarray | slice = slice(None)) -> Vectors:
        weights: Vectors = gguf.dequantize(np.asarray(self._tensors[name][rows]), gguf.GGMLQuantizationType.BF16)
        return weights
