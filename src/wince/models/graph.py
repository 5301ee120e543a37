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


def normalised(values: Array, weights: Mapping[str, Array], name: str) -> Array:
    centred = values - values.mean(-1, keepdims=True)
    result: Array = centred / np.sqrt((centred**2).mean(-1, keepdims=True) + _EPSILON)
    result = result * weights[f"{name}.weight"] + weights[f"{name}.bias"]
    return result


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
        return self.nodes[-1].output[0]

    def linear(self, inputs: str, name: str, scale: float = 1.0) -> str:
        weight, bias = self.weights[f"{name}.weight"].T * scale, self.weights[f"{name}.bias"] * scale
        if not self.quantised or f"{name}.spread" not in self.weights:
            return self.node("Add", self.node("MatMul", inputs, weight), bias)
        # A few channels carry far larger values than the rest. Centring and evening them out, with figures
        # gathered in training, leaves eight bits enough for all (SmoothQuant).
        centre, spread = self.weights[f"{name}.centre"], self.weights[f"{name}.spread"]
        evening = np.sqrt(spread / np.abs(weight).max(1))
        bias, weight = bias + centre @ weight, weight * evening[:, None]
        steps = np.abs(weight).max(0) / _WEIGHT_RANGE
        evened = self.node("Mul", self.node("Sub", inputs, centre), 1 / evening)
        rounded = np.round(weight / steps).astype(np.int8)
        return self.node("DynamicQuantizeMatMul", evened, rounded, steps, "", bias, domain="com.microsoft")

    def norm(self, inputs: str, name: str) -> str:
        scale, shift = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        return self.node("LayerNormalization", inputs, scale, shift, epsilon=_EPSILON)

    def by_head(self, inputs: str, order: tuple[int, int, int] = (1, 0, 2)) -> str:
        return self.node("Transpose", self.node("Reshape", inputs, [0, -1, _HEAD_SIZE]), perm=order)

    def by_distance(self, states: str, name: str, positions: Array, scale: float, index: str) -> str:
        """Each token's score against every distance that occurs, then picked for each other token."""
        table = (positions @ self.weights[f"{name}.weight"].T + self.weights[f"{name}.bias"]) * scale
        table = table.reshape(len(positions), -1, _HEAD_SIZE).transpose(1, 2, 0)
        scores = self.node("MatMul", states, self.node("Slice", table, "first_distance", "end_distance", [2]))
        return self.node("Gather", self.node("Flatten", scores, axis=1), index, axis=1)

    def layer(self, hidden: str, prefix: str, positions: Array, last: bool) -> str:
        attention, scale = f"{prefix}.attention.self", (3 * _HEAD_SIZE) ** -0.5
        query = self.by_head(self.linear(hidden, f"{attention}.query_proj", scale))
        key = self.by_head(self.linear(hidden, f"{attention}.key_proj"))
        value = self.by_head(self.linear(hidden, f"{attention}.value_proj"))
        scores = self.node("MatMul", query, self.node("Transpose", key, perm=(0, 2, 1)))
        scores = self.node("Add", scores, self.by_distance(query, f"{attention}.key_proj", positions, 1, "by_query"))
        scores = self.node("Add", scores, self.by_distance(key, f"{attention}.query_proj", positions, scale, "by_key"))
        attended = self.node("MatMul", self.node("Softmax", scores), value)
        attended = self.node("Reshape", self.node("Transpose", attended, perm=(1, 0, 2)), [0, -1])
        if last:  # only the first token is classified
            attended, hidden = (self.node("Slice", states, [0], [1], [0]) for states in (attended, hidden))
        merged = self.node("Add", hidden, self.linear(attended, f"{prefix}.attention.output.dense"))
        hidden = self.norm(merged, f"{prefix}.attention.output.LayerNorm")
        expanded = self.node("Gelu", self.linear(hidden, f"{prefix}.intermediate.dense"), domain="com.microsoft")
        shrunk = self.node("Add", hidden, self.linear(expanded, f"{prefix}.output.dense"))
        return self.norm(shrunk, f"{prefix}.output.LayerNorm")


def build(weights: Mapping[str, Array], quantised: bool = True) -> ModelProto:
    builder = _Builder(weights, quantised)
    table = normalised(weights["deberta.encoder.rel_embeddings.weight"], weights, "deberta.encoder.LayerNorm")
    positions = table[position_buckets(len(table))]
    layers = sum(name.endswith(".intermediate.dense.weight") for name in weights)
    hidden = builder.norm("words", "deberta.embeddings.LayerNorm")
    for number in range(layers):
        hidden = builder.layer(hidden, f"deberta.encoder.layer.{number}", positions, number == layers - 1)
    logits = builder.linear(builder.node("Gelu", builder.linear(hidden, "pooler.dense"), domain="com.microsoft"), "classifier")
    declare = helper.make_tensor_value_info
    inputs = [
        declare("words", TensorProto.FLOAT, ["tokens", table.shape[1]]),
        *(declare(name, TensorProto.INT64, ["tokens", "tokens"]) for name in ("by_query", "by_key")),
        *(declare(name, TensorProto.INT64, [1]) for name in ("first_distance", "end_distance")),
    ]
    graph = helper.make_graph(builder.nodes, "stance", inputs, [declare(logits, TensorProto.FLOAT, None)], builder.constants)
    operators = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(graph, opset_imports=operators, ir_version=9)
