"""A ModernBERT encoder as an ONNX graph with 8-bit matrices, made from the weights as they are published.

A few of the model's dimensions are a thousand times the others, which 8 bits can't hold. So the graph keeps its
state centred and in a rotated basis, as QuaRot does (Ashkboos et al., 2024). That spreads them over all dimensions,
and changes no result.
"""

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
NORMED_PEAK = 4.0  # standard deviations; the rotated state is about normally distributed


class Graph:
    """Takes `tokens` (texts × tokens × width), and the `global` and `local` layers' masks."""

    def __init__(self, config: dict[str, Any], weights: Callable[[str], Vectors], max_tokens: int) -> None:
        self._config = config
        self._weights = weights
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []
        self._step = self._constant(np.array(1 / 127, np.float32))
        self._zero = self._constant(np.array(128, np.uint8))
        self._positions = {kind: self._angles(kind, max_tokens) for kind in ("global", "local")}
        self._width = width = config["hidden_size"]
        turn = np.linalg.qr(np.random.default_rng(0).standard_normal((width, width))).Q
        self._basis: Vectors = (turn - turn.mean(axis=0)).astype(np.float32)

    def model(self) -> onnx.ModelProto:
        scales = self._constant(self._weights("embeddings.norm.weight"))
        tokens = self._op("LayerNormalization", "tokens", scales, epsilon=self._config["norm_eps"])
        state = self._op("MatMul", tokens, self._constant(self._basis))
        layers = self._config["num_hidden_layers"]
        for layer in range(layers):
            state = self._op("Add", state, self._attention(state if layer else tokens, layer))
            if layer == layers - 1:  # the text's vector is that of its first token
                state = self._op("Gather", state, self._constant(np.array(0)), axis=1)
            state = self._op("Add", state, self._feed_forward(state, layer))
        result = self._op("MatMul", self._normed(state), self._constant(self._restoring("final_norm")))
        names = "tokens", "global", "local", result
        *inputs, output = (helper.make_tensor_value_info(name, FLOAT, None) for name in names)
        graph = helper.make_graph(self._nodes, "encoder", inputs, [output], self._constants)
        opsets = [helper.make_opsetid("", 23), helper.make_opsetid(RUNTIME, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=11)

    def _attention(self, state: str, layer: int) -> str:
        kind = "local" if layer % self._config["global_attn_every_n_layers"] else "global"
        matrices = np.split(self._weights(f"layers.{layer}.attn.Wqkv.weight"), 3)
        if layer:
            query, key, value = self._read(state, f"layers.{layer}.attn_norm", matrices)
        else:  # the first layer has no norm, and reads the tokens
            query, key, value = (self._linear(state, matrix) for matrix in matrices)
        query, key = (
            self._op("RotaryEmbedding", part, *self._positions[kind], domain=RUNTIME) for part in (query, key)
        )
        heads = self._config["num_attention_heads"]
        mixed = self._op("Attention", query, key, value, kind, q_num_heads=heads, kv_num_heads=heads)
        return self._write(mixed, f"layers.{layer}.attn.Wo")

    def _feed_forward(self, state: str, layer: int) -> str:
        matrices = np.split(self._weights(f"layers.{layer}.mlp.Wi.weight"), 2)
        signal, gate = self._read(state, f"layers.{layer}.mlp_norm", matrices)
        active = self._op("QuickGelu", signal, alpha=1.0, domain=RUNTIME)  # that is, SiLU
        return self._write(self._op("Mul", active, gate), f"layers.{layer}.mlp.Wo")

    def _read(self, state: str, norm: str, matrices: list[Vectors]) -> list[str]:
        small = self._op("QuantizeLinear", self._normed(state), self._step, self._zero)
        return [self._product(small, matrix @ self._restoring(norm).T) for matrix in matrices]

    def _write(self, values: str, name: str) -> str:
        return self._linear(values, self._basis.T @ self._weights(f"{name}.weight"))

    def _normed(self, state: str) -> str:
        """Between -1 and 1, but for a few values in a hundred thousand."""
        scales = self._constant(np.full(self._width, 1 / NORMED_PEAK, np.float32))
        return self._op("RMSNormalization", state, scales, epsilon=self._config["norm_eps"])

    def _restoring(self, norm: str) -> Vectors:
        """The matrix that turns `_normed` into what the model's own norm gives."""
        restoring: Vectors = self._basis.T * self._weights(f"{norm}.weight") * np.float32(NORMED_PEAK)
        return restoring

    def _linear(self, values: str, matrix: Vectors) -> str:
        """Each token gets its own scale, so that one outlier can't blur the others, nor one text another."""
        peak = self._op("ReduceMax", self._op("Abs", values), self._constant(np.array([-1])))
        scaled = self._op("Mul", values, self._op("Reciprocal", peak))
        return self._op("Mul", self._product(self._op("QuantizeLinear", scaled, self._step, self._zero), matrix), peak)

    def _product(self, small: str, matrix: Vectors) -> str:
        scales = np.abs(matrix).max(axis=1) / WEIGHT_STEPS
        packed = self._constant(np.rint(matrix.T / scales).astype(np.int8))
        inputs = small, packed, self._step, self._constant(scales), self._zero
        return self._op("MatMulIntegerToFloat", *inputs, domain=RUNTIME)

    def _angles(self, kind: str, max_tokens: int) -> list[str]:
        head = self._config["hidden_size"] // self._config["num_attention_heads"]
        angles = np.outer(np.arange(max_tokens), self._config[f"{kind}_rope_theta"] ** -(np.arange(0, head, 2) / head))
        tables = np.zeros(1, np.int64), np.cos(angles).astype(np.float32), np.sin(angles).astype(np.float32)
        return [self._constant(table) for table in tables]

    def _op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        output = f"value{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, inputs, [output], **attributes))
        return output

    def _constant(self, array: NDArray[Any]) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(array, name))
        return name
