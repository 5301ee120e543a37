"""Builds DeBERTa-v3 as an ONNX graph from plain arrays, so that no torch is needed.

The graph takes one sequence of word vectors. The word table stays on disk, where only the rows in use are read.
With no batch and no padding, a pair's answer never depends on what else is being judged.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper

from wince.models.tokens import MAX_TOKENS, Array

_HEAD_SIZE = 64
_EPSILON = 1e-7
# On processors without VNNI, sums of full 8-bit products overflow. Seven bits do not.
_WEIGHT_RANGE = 63
_SMALLEST_SCALE = 0.2
_RUNTIME = "com.microsoft"


def normalised(values: Array, weights: Mapping[str, Array], name: str) -> Array:
    centred = values - values.mean(-1, keepdims=True)
    standard = centred / np.sqrt((centred**2).mean(-1, keepdims=True) + _EPSILON)
    return np.asarray(standard * weights[f"{name}.weight"] + weights[f"{name}.bias"])


def position_buckets(table_size: int) -> Array:
    """For each distance from -(MAX_TOKENS - 1) up, its row of the position table. Far distances share rows."""
    distance, near = np.arange(1 - MAX_TOKENS, MAX_TOKENS), table_size // 4
    far = np.ceil(np.log(np.maximum(abs(distance), near) / near) / np.log((table_size - 1) / near) * (near - 1)) + near
    rows: Array = np.where(abs(distance) <= near, distance, np.sign(distance) * far).astype(np.int64) + table_size // 2
    return rows


class _Builder:
    def __init__(self, weights: Mapping[str, Array], quantised: bool) -> None:
        self.weights, self.quantised = weights, quantised
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def node(self, operator: str, *inputs: str | Array | list[int], **attributes: Any) -> str:
        names = []
        for given in inputs:
            if not isinstance(given, str):
                self.constants.append(numpy_helper.from_array(np.asarray(given), f"c{len(self.constants)}"))
            names.append(given if isinstance(given, str) else self.constants[-1].name)
        self.nodes.append(helper.make_node(operator, names, [f"n{len(self.nodes)}"], **attributes))
        return str(self.nodes[-1].output[0])

    def parameters(self, name: str, scale: float = 1.0) -> tuple[Array, Array]:
        return self.weights[f"{name}.weight"].T * scale, self.weights[f"{name}.bias"] * scale

    def exact(self, inputs: str, weight: Array, bias: Array) -> str:
        return self.node("Add", self.node("MatMul", inputs, weight), bias)

    def linear(self, inputs: str, weight: Array, bias: Array, token_scales: str = "") -> str:
        """A few tokens bring huge values into the feed-forward layers. Scaled one by one, they drown no others."""
        if not self.quantised:
            return self.exact(inputs, weight, bias)
        steps = np.abs(weight).max(0) / _WEIGHT_RANGE
        rounded = np.round(weight / steps).astype(np.int8)
        if not token_scales:
            return self.node("DynamicQuantizeMatMul", inputs, rounded, steps, "", bias, domain=_RUNTIME)
        product = self.node(
            "DynamicQuantizeMatMul", self.node("Div", inputs, token_scales), rounded, steps, domain=_RUNTIME
        )
        return self.node("Add", self.node("Mul", product, token_scales), bias)

    def largest(self, inputs: str) -> str:
        return self.node("Max", self.node("ReduceMax", inputs, axes=[1]), np.array([_SMALLEST_SCALE], np.float32))

    def norm(self, inputs: str, name: str) -> str:
        scale, shift = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        return self.node("LayerNormalization", inputs, scale, shift, epsilon=_EPSILON)

    def by_distance(self, states: str, table: Array) -> str:
        """Each token's score for every distance that occurs, sheared so that columns stand for the other tokens."""
        by_head = table.reshape(len(table), -1, _HEAD_SIZE).transpose(1, 0, 2)
        occurring = self.node("Slice", by_head, "first_distance", "end_distance", [1])
        flat = self.node("Flatten", self.node("FusedMatMul", states, occurring, transB=1, domain=_RUNTIME), axis=1)
        sheared = self.node("Reshape", self.node("Slice", flat, "last_token", [-1], [1]), "sheared_shape")
        return self.node("Slice", sheared, [0], "tokens", [2])

    def attention(self, hidden: str, prefix: str, positions: Array) -> str:
        scales = {"query": (3 * _HEAD_SIZE) ** -0.5, "key": 1.0, "value": 1.0}
        weights, biases = zip(*(self.parameters(f"{prefix}.{name}_proj", scales[name]) for name in scales), strict=True)
        joined = self.node("Reshape", self.linear(hidden, np.hstack(weights), np.hstack(biases)), [0, -1, _HEAD_SIZE])
        joined, heads = self.node("Transpose", joined, perm=(1, 0, 2)), len(biases[0]) // _HEAD_SIZE
        query, key, value = (self.node("Slice", joined, [n * heads], [(n + 1) * heads], [0]) for n in range(3))
        scores = self.node("FusedMatMul", query, key, transB=1, domain=_RUNTIME)
        scores = self.node("Add", scores, self.by_distance(query, positions[::-1] @ weights[1] + biases[1]))
        by_key = self.by_distance(key, positions @ weights[0] + biases[0])
        scores = self.node("Add", scores, self.node("Transpose", by_key, perm=(0, 2, 1)))
        attended = self.node("MatMul", self.node("Softmax", scores), value)
        return self.node("Reshape", self.node("Transpose", attended, perm=(1, 0, 2)), [0, -1])

    def layer(self, hidden: str, prefix: str, positions: Array, last: bool) -> str:
        attended = self.attention(hidden, f"{prefix}.attention.self", positions)
        if last:  # only the first token is classified
            attended, hidden = (self.node("Slice", states, [0], [1], [0]) for states in (attended, hidden))
        merged = self.linear(attended, *self.parameters(f"{prefix}.attention.output.dense"))
        hidden = self.norm(self.node("Add", hidden, merged), f"{prefix}.attention.output.LayerNorm")
        scales = self.largest(self.node("Abs", hidden))
        wide = self.node(
            "Gelu", self.linear(hidden, *self.parameters(f"{prefix}.intermediate.dense"), scales), domain=_RUNTIME
        )
        narrow = self.linear(wide, *self.parameters(f"{prefix}.output.dense"), self.largest(wide))
        return self.norm(self.node("Add", hidden, narrow), f"{prefix}.output.LayerNorm")


def build(weights: Mapping[str, Array], quantised: bool = True) -> ModelProto:
    builder = _Builder(weights, quantised)
    table = normalised(weights["deberta.encoder.rel_embeddings.weight"], weights, "deberta.encoder.LayerNorm")
    positions = table[position_buckets(len(table))]
    layers = sum(name.endswith(".intermediate.dense.weight") for name in weights)
    hidden = builder.norm("words", "deberta.embeddings.LayerNorm")
    for number in range(layers):
        hidden = builder.layer(hidden, f"deberta.encoder.layer.{number}", positions, number == layers - 1)
    pooled = builder.node("Gelu", builder.exact(hidden, *builder.parameters("pooler.dense")), domain=_RUNTIME)
    logits = builder.exact(pooled, *builder.parameters("classifier"))
    logits = builder.node("Concat", logits, builder.exact(hidden, *builder.parameters("restriction")), axis=1)
    declare = helper.make_tensor_value_info
    inputs = [
        declare("words", TensorProto.FLOAT, ["count", table.shape[1]]),
        declare("sheared_shape", TensorProto.INT64, [3]),
        *(declare(name, TensorProto.INT64, [1]) for name in ("tokens", "last_token", "first_distance", "end_distance")),
    ]
    graph = helper.make_graph(
        builder.nodes, "stance", inputs, [declare(logits, TensorProto.FLOAT, None)], builder.constants
    )
    operators = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)]
    return helper.make_model(graph, opset_imports=operators, ir_version=9)
