"""Builds DeBERTa-v3 as an ONNX graph.

The graph takes one sequence of word vectors. The word table stays on disk, where only the rows in use are read.
With no batch and no padding, a pair's answer never depends on what else is being judged.
"""

from collections.abc import Mapping

import numpy as np
from onnx import ModelProto, TensorProto, helper

from wince.models.builder import RUNTIME, GraphBuilder
from wince.models.tokens import MAX_TOKENS, Array

_HEAD_SIZE = 64
_EPSILON = 1e-7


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


class _Builder(GraphBuilder):
    def __init__(self, weights: Mapping[str, Array], quantised: bool) -> None:
        super().__init__(quantised)
        self.weights = weights

    def parameters(self, name: str, scale: float = 1.0) -> tuple[Array, Array]:
        return self.weights[f"{name}.weight"].T * scale, self.weights[f"{name}.bias"] * scale

    def norm(self, inputs: str, name: str) -> str:
        scale, shift = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        return self.node("LayerNormalization", inputs, scale, shift, epsilon=_EPSILON)

    def by_distance(self, states: str, table: Array) -> str:
        """Each token's score for every distance that occurs, sheared so that columns stand for the other tokens."""
        by_head = table.reshape(len(table), -1, _HEAD_SIZE).transpose(1, 0, 2)
        occurring = self.node("Slice", by_head, "first_distance", "end_distance", [1])
        flat = self.node("Flatten", self.node("FusedMatMul", states, occurring, transB=1, domain=RUNTIME), axis=1)
        sheared = self.node("Reshape", self.node("Slice", flat, "last_token", [-1], [1]), "sheared_shape")
        return self.node("Slice", sheared, [0], "tokens", [2])

    def attention(self, hidden: str, prefix: str, positions: Array) -> str:
        scales = {"query": (3 * _HEAD_SIZE) ** -0.5, "key": 1.0, "value": 1.0}
        weights, biases = zip(*(self.parameters(f"{prefix}.{name}_proj", scales[name]) for name in scales), strict=True)
        joined = self.node("Reshape", self.linear(hidden, np.hstack(weights), np.hstack(biases)), [0, -1, _HEAD_SIZE])
        joined, heads = self.node("Transpose", joined, perm=(1, 0, 2)), len(biases[0]) // _HEAD_SIZE
        query, key, value = (self.node("Slice", joined, [n * heads], [(n + 1) * heads], [0]) for n in range(3))
        scores = self.node("FusedMatMul", query, key, transB=1, domain=RUNTIME)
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
            "Gelu", self.linear(hidden, *self.parameters(f"{prefix}.intermediate.dense"), scales), domain=RUNTIME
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
    pooled = builder.node("Gelu", builder.exact(hidden, *builder.parameters("pooler.dense")), domain=RUNTIME)
    logits = builder.exact(pooled, *builder.parameters("classifier"))
    logits = builder.node("Concat", logits, builder.exact(hidden, *builder.parameters("restriction")), axis=1)
    declare = helper.make_tensor_value_info
    inputs = [
        declare("words", TensorProto.FLOAT, ["count", table.shape[1]]),
        declare("sheared_shape", TensorProto.INT64, [3]),
        *(declare(name, TensorProto.INT64, [1]) for name in ("tokens", "last_token", "first_distance", "end_distance")),
    ]
    return builder.model(inputs, logits)
