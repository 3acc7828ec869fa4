"""A ModernBERT encoder as an ONNX graph with 8-bit matrices, made from the weights as they are published."""

from collections.abc import Callable
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

from chatmemory.embeddings.base import Vectors

FLOAT = onnx.TensorProto.FLOAT
RUNTIME = "com.microsoft"  # the domain of ONNX Runtime's own operators
WEIGHT_STEPS = 64  # with more, pairs of products overflow 16 bits on x86 CPUs that lack VNNI


class Graph:
    """Takes `tokens` (texts × tokens × width), their `lengths` before padding, and `reach` (the local layers' mask)."""

    def __init__(self, config: dict[str, Any], weights: Callable[[str], Vectors], max_tokens: int) -> None:
        self._config = config
        self._weights = weights
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []
        self._step = self._constant(np.array(1 / 127, np.float32))
        self._zero = self._constant(np.array(128, np.uint8))
        self._rotations = {kind: self._rotation(kind, max_tokens) for kind in ("global", "local")}

    def model(self) -> onnx.ModelProto:
        state = self._norm("tokens", "embeddings.norm")
        layers = self._config["num_hidden_layers"]
        for layer in range(layers):
            state = self._op("Add", state, self._attention(state, layer))
            if layer == layers - 1:  # the text's vector is that of its first token
                state = self._op("Gather", state, self._constant(np.array(0)), axis=1)
            state = self._op("Add", state, self._feed_forward(state, layer))
        result = self._norm(state, "final_norm")
        kinds = {"tokens": FLOAT, "lengths": onnx.TensorProto.INT32, "reach": FLOAT, result: FLOAT}
        *inputs, output = (helper.make_tensor_value_info(name, kind, None) for name, kind in kinds.items())
        graph = helper.make_graph(self._nodes, "encoder", inputs, [output], self._constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(RUNTIME, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=9)

    def _attention(self, state: str, layer: int) -> str:
        local = layer % self._config["global_attn_every_n_layers"] > 0
        normed = self._norm(state, f"layers.{layer}.attn_norm") if layer else state
        query, key, value = self._split(self._linear(normed, f"layers.{layer}.attn.Wqkv"), 3)
        rotation = self._rotations["local" if local else "global"]
        query, key = (self._op("RotaryEmbedding", part, *rotation, domain=RUNTIME) for part in (query, key))
        mask = ("", "lengths", "reach") if local else ("", "lengths")
        heads = self._config["num_attention_heads"]
        mixed = self._op("MultiHeadAttention", query, key, value, *mask, num_heads=heads, domain=RUNTIME)
        return self._linear(mixed, f"layers.{layer}.attn.Wo")

    def _feed_forward(self, state: str, layer: int) -> str:
        small, peak = self._quantized(self._norm(state, f"layers.{layer}.mlp_norm"))
        matrices = np.split(self._weights(f"layers.{layer}.mlp.Wi.weight"), 2)
        signal, gate = (self._product(small, matrix) for matrix in matrices)
        active = self._op("QuickGelu", self._op("Mul", signal, peak), alpha=1.0, domain=RUNTIME)  # that is, SiLU
        # The gate's scale passes through the last matrix, and is put back where the rows are narrow.
        return self._op("Mul", self._linear(self._op("Mul", active, gate), f"layers.{layer}.mlp.Wo"), peak)

    def _linear(self, state: str, name: str) -> str:
        small, peak = self._quantized(state)
        return self._op("Mul", self._product(small, self._weights(f"{name}.weight")), peak)

    def _quantized(self, state: str) -> tuple[str, str]:
        """Each token gets its own scale, so that one outlier can't blur the others, nor one text another."""
        peak = self._op("ReduceMax", self._op("Abs", state), axes=[-1])
        return self._op("QuantizeLinear", self._op("Div", state, peak), self._step, self._zero), peak

    def _product(self, small: str, matrix: Vectors) -> str:
        scales = np.abs(matrix).max(axis=1) / WEIGHT_STEPS
        packed = self._constant(np.rint(matrix.T / scales).astype(np.int8))
        inputs = small, packed, self._step, self._constant(scales), self._zero
        return self._op("MatMulIntegerToFloat", *inputs, domain=RUNTIME)

    def _norm(self, state: str, name: str) -> str:
        scales = self._constant(self._weights(f"{name}.weight"))
        return self._op("LayerNormalization", state, scales, epsilon=self._config["norm_eps"])

    def _rotation(self, kind: str, max_tokens: int) -> list[str]:
        head = self._config["hidden_size"] // self._config["num_attention_heads"]
        angles = np.outer(np.arange(max_tokens), self._config[f"{kind}_rope_theta"] ** -(np.arange(0, head, 2) / head))
        tables = np.zeros(1, np.int64), np.cos(angles).astype(np.float32), np.sin(angles).astype(np.float32)
        return [self._constant(table) for table in tables]

    def _split(self, state: str, count: int) -> list[str]:
        parts = [f"{state}.{part}" for part in range(count)]
        self._nodes.append(helper.make_node("Split", [state], parts, axis=-1))
        return parts

    def _op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        output = f"value{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, inputs, [output], **attributes))
        return output

    def _constant(self, array: NDArray[Any]) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(array, name))
        return name
