"""Turns the embedder's published files into what it runs from.

It runs once, as a process of its own, because the server would keep the memory that it needs.
"""

import json
import sys
from pathlib import Path

import gguf
import onnx
from gguf.utility import SafetensorsLocal

from chatmemory.embeddings.base import Vectors
from chatmemory.embeddings.encoder import GRAPH, LAYOUT, MAX_TOKENS, VOCABULARY
from chatmemory.embeddings.modernbert import Graph


def convert(config_file: Path, tokenizer_file: Path, weights_file: Path, target: Path) -> None:
    config, tokenizer = json.loads(config_file.read_bytes()), json.loads(tokenizer_file.read_bytes())
    tensors = SafetensorsLocal(weights_file).tensors

    def weights(name: str) -> Vectors:
        raw = tensors[name].mmap_bytes().reshape(*tensors[name].shape[:-1], -1)
        values: Vectors = gguf.dequantize(raw, gguf.GGMLQuantizationType.BF16)
        return values

    target.mkdir(parents=True, exist_ok=True)
    onnx.save(Graph(config, weights, MAX_TOKENS).model(), target / GRAPH)
    vocabulary, byte_of = tokenizer["model"]["vocab"], _bytes_by_letter()
    tokens = (bytes(map(byte_of.__getitem__, token)) for token in sorted(vocabulary, key=vocabulary.get))
    (target / VOCABULARY).write_text("\n".join(token.hex() for token in tokens))
    layout = {
        "pattern": tokenizer["pre_tokenizer"]["pretokenizers"][0]["pattern"]["Regex"],
        "table_at": tensors["embeddings.tok_embeddings.weight"].data_range.offset,
    }
    (target / LAYOUT).write_text(json.dumps(config | layout))


def _bytes_by_letter() -> dict[str, int]:
    """tokenizer.json spells a printable byte as itself, and the others as the letters from U+0100 on."""
    printable = {chr(byte): byte for byte in range(33, 256) if chr(byte).isprintable()}
    others = (byte for byte in range(256) if chr(byte) not in printable)
    return printable | {chr(letter): byte for letter, byte in enumerate(others, 256)}


if __name__ == "__main__":
    convert(*map(Path, sys.argv[1:]))
