"""Builds DeBERTa-v3 as an ONNX graph.

The graph takes one sequence of word vectors. The word table stays on disk, where only the rows in use are read.
With no batch and no padding, a pair's answer never depends on what else is being judged.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping

import numpy as np
from onnx import ModelProto, TensorProto, ValueInfoProto, helper

from wince.models.builder import RUNTIME, GraphBuilder
from wince.models.tokens import MAX_TOKENS, Array

HEAD_SIZE = 64
_EPSILON = 1e-7
_declare = helper.make_tensor_value_info


def normalised(values: Array, weights: Mapping[str, Array], name: str) -> Array:
    centred = values - values.mean(-1, keepdims=True)
    standard = centred / np.sqrt((centred**2).mean(-1, keepdims=True) + _EPSILON)
    return np.asarray(standard * weights[f"{name}.weight"] + weights[f"{name}.bias"])


def position_buckets(table_size: int, length: int = MAX_TOKENS) -> Array:
    """For each distance from -(length - 1) up, its row of the position table. Far distances share rows."""
    distance, near = np.arange(1 - length, length), table_size // 4
    far = np.ceil(np.log(np.maximum(abs(distance), near) / near) / np.log((table_size - 1) / near) * (near - 1)) + near
    rows: Array = np.where(abs(distance) <= near, distance, np.sign(distance) * far).astype(np.int64) + table_size // 2
    return rows.clip(0, table_size - 1)


class _Encoder(GraphBuilder, ABC):
    def __init__(self, weights: Mapping[str, Array], quantised: bool) -> None:
        super().__init__(quantised)
        self.weights = weights

    def parameters(self, name: str, scale: float = 1.0) -> tuple[Array, Array]:
        return self.weights[f"{name}.weight"].T * scale, self.weights[f"{name}.bias"] * scale

    def norm(self, inputs: str, name: str) -> str:
        scale, shift = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        return self.node("LayerNormalization", inputs, scale, shift, epsilon=_EPSILON)

    @abstractmethod
    def position_scores(self, query: str, key: str, keys_at: Array, queries_at: Array) -> tuple[str, str]:
        """The two terms that DeBERTa adds to attention, from the position table projected as keys and as queries."""

    @abstractmethod
    def read_rows(self, states: str) -> str:
        """The tokens that are classified. The last layer computes no others."""

    def attention(self, hidden: str, prefix: str, positions: Array) -> str:
        scales = {"query": (3 * HEAD_SIZE) ** -0.5, "key": 1.0, "value": 1.0}
        weights, biases = zip(*(self.parameters(f"{prefix}.{name}_proj", scales[name]) for name in scales), strict=True)
        joined = self.node("Reshape", self.linear(hidden, np.hstack(weights), np.hstack(biases)), [0, -1, HEAD_SIZE])
        joined, heads = self.node("Transpose", joined, perm=(1, 0, 2)), len(biases[0]) // HEAD_SIZE
        query, key, value = (self.node("Slice", joined, [n * heads], [(n + 1) * heads], [0]) for n in range(3))
        scores = self.node("FusedMatMul", query, key, transB=1, domain=RUNTIME)
        for term in self.position_scores(query, key, *(_by_head(positions @ weights[n] + biases[n]) for n in (1, 0))):
            scores = self.node("Add", scores, term)
        attended = self.node("MatMul", self.node("Softmax", scores), value)
        return self.node("Reshape", self.node("Transpose", attended, perm=(1, 0, 2)), [0, -1])

    def layer(self, hidden: str, prefix: str, positions: Array, last: bool) -> str:
        attended = self.attention(hidden, f"{prefix}.attention.self", positions)
        if last:
            attended, hidden = self.read_rows(attended), self.read_rows(hidden)
        merged = self.linear(attended, *self.parameters(f"{prefix}.attention.output.dense"))
        hidden = self.norm(self.node("Add", hidden, merged), f"{prefix}.attention.output.LayerNorm")
        scales = self.largest(self.node("Abs", hidden))
        wide = self.node(
            "Gelu", self.linear(hidden, *self.parameters(f"{prefix}.intermediate.dense"), scales), domain=RUNTIME
        )
        narrow = self.linear(wide, *self.parameters(f"{prefix}.output.dense"), self.largest(wide))
        return self.norm(self.node("Add", hidden, narrow), f"{prefix}.output.LayerNorm")

    def encode(self) -> tuple[str, str]:
        """The rows that are read, and their logits."""
        weights = self.weights
        positions = normalised(weights["deberta.encoder.rel_embeddings.weight"], weights, "deberta.encoder.LayerNorm")
        layers = sum(name.endswith(".intermediate.dense.weight") for name in weights)
        hidden = self.norm("words", "deberta.embeddings.LayerNorm")
        for number in range(layers):
            hidden = self.layer(hidden, f"deberta.encoder.layer.{number}", positions, number == layers - 1)
        pooled = self.node("Gelu", self.exact(hidden, *self.parameters("pooler.dense")), domain=RUNTIME)
        return hidden, self.exact(pooled, *self.parameters("classifier"))

    def words(self) -> ValueInfoProto:
        return _declare("words", TensorProto.FLOAT, ["count", len(self.weights["pooler.dense.bias"])])


class _Paired(_Encoder):
    """For tokens in a plain row, where a shear does the work of looking up each pair's distance."""

    def position_scores(self, query: str, key: str, keys_at: Array, queries_at: Array) -> tuple[str, str]:
        buckets = position_buckets(keys_at.shape[1])
        by_query, by_key = self._sheared(query, keys_at[:, buckets[::-1]]), self._sheared(key, queries_at[:, buckets])
        return by_query, self.node("Transpose", by_key, perm=(0, 2, 1))

    def _sheared(self, states: str, table: Array) -> str:
        """Each token's score for every distance that occurs, shifted so that columns stand for the other tokens."""
        occurring = self.node("Slice", table, "first_distance", "end_distance", [1])
        flat = self.node("Flatten", self.node("FusedMatMul", states, occurring, transB=1, domain=RUNTIME), axis=1)
        sheared = self.node("Reshape", self.node("Slice", flat, "last_token", [-1], [1]), "sheared_shape")
        return self.node("Slice", sheared, [0], "tokens", [2])

    def read_rows(self, states: str) -> str:
        return self.node("Slice", states, [0], [1], [0])


class _Branched(_Encoder):
    """For tokens with any positions and any mask."""

    def position_scores(self, query: str, key: str, keys_at: Array, queries_at: Array) -> tuple[str, str]:
        keys, queries = (
            self.node("Slice", table, "first_bucket", "end_bucket", [1]) for table in (keys_at, queries_at)
        )
        by_query = self.node("FusedMatMul", query, keys, transB=1, domain=RUNTIME)
        by_key = self.node("FusedMatMul", queries, key, transB=1, domain=RUNTIME)
        masked = self.node("Add", self.node("GatherElements", by_query, "buckets", axis=2), "mask")
        return masked, self.node("GatherElements", by_key, "buckets", axis=1)

    def read_rows(self, states: str) -> str:
        return self.node("Slice", states, [0], "readers", [0])


def _by_head(table: Array) -> Array:
    return table.reshape(len(table), -1, HEAD_SIZE).transpose(1, 0, 2)


def _numbers(*names: str) -> list[ValueInfoProto]:
    return [_declare(name, TensorProto.INT64, [1]) for name in names]


def paired(weights: Mapping[str, Array], quantised: bool) -> ModelProto:
    """The stance model: four stances, and whether the passage restricts anything."""
    encoder = _Paired(weights, quantised)
    hidden, logits = encoder.encode()
    logits = encoder.node("Concat", logits, encoder.exact(hidden, *encoder.parameters("restriction")), axis=1)
    sizes = _numbers("tokens", "last_token", "first_distance", "end_distance")
    return encoder.model([encoder.words(), _declare("sheared_shape", TensorProto.INT64, [3]), *sizes], logits)


def branched(weights: Mapping[str, Array], quantised: bool) -> ModelProto:
    """The model for typed questions. `general.layout` describes its input."""
    encoder = _Branched(weights, quantised)
    pairs = [
        _declare("buckets", TensorProto.INT32, ["heads", "count", "count"]),
        _declare("mask", TensorProto.FLOAT, ["count", "count"]),
    ]
    inputs = [encoder.words(), *pairs, *_numbers("readers", "first_bucket", "end_bucket")]
    return encoder.model(inputs, encoder.encode()[1])
