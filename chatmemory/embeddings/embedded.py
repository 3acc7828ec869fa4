"""A local model on ONNX Runtime, in this process. It releases the GIL, so indexing never queues a turn."""

import json
from collections import defaultdict
from collections.abc import Sequence

import gguf
import numpy as np
import onnxruntime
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
        config, tokenizer, weights = (
            downloaded(self.name, name) for name in ("config.json", "tokenizer.json", "model.safetensors")
        )
        try:
            self._encoder = _Encoder(
                config.read_text("utf-8"), Tokenizer.from_file(tokenizer), SafetensorsLocal(weights)
            )
        except Exception as error:  # the three libraries share no narrower class
            raise ModelError(
                f"Could not load the embedding model: delete {config.parent} to fetch it again."
            ) from error

    def _embed(self, texts: Sequence[str], query: bool) -> Vectors:
        return self._encoder.encode(texts)


class _Encoder:
    def __init__(self, config_json: str, tokenizer: Tokenizer, weights: SafetensorsLocal) -> None:
        config = json.loads(config_json)
        self._tokenizer = tokenizer.compile()
        # Most of the file is the table of tokens. It stays on disk, and only the rows in use are read.
        self._tensors = {
            name: tensor.mmap_bytes().reshape(*tensor.shape[:-1], -1) for name, tensor in weights.tensors.items()
        }
        distances = np.abs(np.subtract.outer(np.arange(MAX_TOKENS), np.arange(MAX_TOKENS)))
        self._reach = np.where(distances > config["local_attention"] // 2, -1e9, 0).astype(np.float32)
        settings = onnxruntime.SessionOptions()
        settings.intra_op_num_threads = 1
        onnxruntime.disable_telemetry_events()
        graph = Graph(config, self._weights, MAX_TOKENS).serialized()
        self._session = onnxruntime.InferenceSession(graph, settings, providers=["CPUExecutionProvider"])

    def encode(self, texts: Sequence[str]) -> Vectors:
        """Texts of one length run together, which needs no padding."""
        tokens = [
            self._tokenizer.encode(
                text, encode_special_tokens=True, padding=None, truncation=Truncation(MAX_TOKENS)
            ).ids
            for text in texts
        ]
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

    def _weights(self, name: str, rows: np.ndarray | slice = slice(None)) -> Vectors:
        weights: Vectors = gguf.dequantize(np.asarray(self._tensors[name][rows]), gguf.GGMLQuantizationType.BF16)
        return weights
