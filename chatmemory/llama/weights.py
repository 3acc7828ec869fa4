"""Weights on their way from a safetensors file to a GGUF file."""

from collections.abc import Iterator
from pathlib import Path

import gguf
import numpy as np
from gguf.utility import SafetensorsLocal
from numpy.typing import NDArray

Weights = NDArray[np.float32]


def read_weights(path: Path) -> Iterator[tuple[str, Weights]]:
    """The floating-point tensors, one at a time."""
    with SafetensorsLocal(path) as tensors:
        for name, tensor in tensors.items():
            if tensor.dtype in ("F32", "F16", "BF16"):
                rows = tensor.mmap_bytes().reshape(*tensor.shape[:-1], -1)
                yield name, gguf.dequantize(rows, gguf.GGMLQuantizationType[tensor.dtype])


def add_weights(writer: gguf.GGUFWriter, name: str, weights: Weights) -> None:
    """Matrices are stored in 8 bits where their width allows it."""
    kind = gguf.GGMLQuantizationType.Q8_0
    if weights.ndim == 2 and weights.shape[1] % gguf.GGML_QUANT_SIZES[kind][0] == 0:
        writer.add_tensor(name, gguf.quantize(weights, kind), raw_dtype=kind)
    else:
        writer.add_tensor(name, np.array(weights))


def write(writer: gguf.GGUFWriter) -> None:
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
