"""Builds Laya as an ONNX graph: a ModernBERT encoder, a few decision layers, and a logit for each option.

The graph takes one row, as word vectors. In a batch, int8 would scale each row by its neighbours' values.
Laya's action head is left out, as no answer depends on it.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from onnx import TensorProto, helper

from wince.models.builder import RUNTIME, GraphBuilder
from wince.models.laya.manifest import GRAPH, QUESTION_TYPES, WEIGHTS
from wince.models.laya.tensors import Weights
from wince.models.tokens import Array

_DECISION_HEAD_SIZE, _DECISION_EPSILON = 64, 1e-5
_PAGE = 4096
_OUT_OF_REACH = -1e30


@dataclass(frozen=True)
class Geometry:
    vocabulary: int
    width: int
    heads: int
    feed_forward: int
    local_layers: tuple[bool, ...]
    """For each encoder layer, whether a token sees only those within `reach` of it."""
    reach: int
    global_base: float
    local_base: float
    decision_layers: int
    epsilon: float = 1e-5


class _SpillingBuilder(GraphBuilder):
    """Writes large constants to a file as they come. A protobuf ends at 2 GB, and is copied whole as it is made."""

    def __init__(self, quantised: bool, spill: BinaryIO) -> None:
        super().__init__(quantised)
        self._spill = spill

    def stored(self, values: Array) -> str:
        kind = helper.np_dtype_to_tensor_dtype(values.dtype)
        tensor = TensorProto(name=f"c{len(self.constants)}", data_type=kind, dims=values.shape)
        tensor.data_location = TensorProto.EXTERNAL
        self._spill.write(bytes(-self._spill.tell() % _PAGE))
        for key, value in {"location": WEIGHTS, "offset": self._spill.tell(), "length": values.nbytes}.items():
            tensor.external_data.add(key=key, value=str(value))
        self._spill.write(values.tobytes())
        self.constants.append(tensor)
        return str(tensor.name)

    def node(self, operator: str, *inputs: str | Array | list[int], **attributes: Any) -> str:
        given = [self.stored(one) if isinstance(one, np.ndarray) and one.nbytes > _PAGE else one for one in inputs]
        return super().node(operator, *given, **attributes)


class _Builder(_SpillingBuilder):
    def __init__(self, geometry: Geometry, weights: Weights, max_tokens: int, quantised: bool, spill: BinaryIO) -> None:
        super().__init__(quantised, spill)
        self.geometry, self.weights, self.width = geometry, weights, geometry.width
        count = self.node("Squeeze", self.node("Shape", "words", start=1, end=2))
        self.positions = self.node("Unsqueeze", self.node("Range", np.array(0), count, np.array(1)), [0])
        self.window = self._window()
        self.global_angles = self._angles(geometry.global_base, max_tokens)
        self.local_angles = self._angles(geometry.local_base, max_tokens)

    def _window(self) -> str:
        distance = self.node("Abs", self.node("Sub", self.positions, self.node("Transpose", self.positions)))
        far = self.node("Greater", distance, np.array(self.geometry.reach))
        penalty = self.node("Where", far, np.array(_OUT_OF_REACH, np.float32), np.array(0, np.float32))
        return self.node("Unsqueeze", penalty, [0, 1])

    def _angles(self, base: float, max_tokens: int) -> tuple[str, str]:
        """In single precision throughout, because Laya's rounding grows with the position."""
        size = self.width // self.geometry.heads
        frequencies = 1 / np.float32(base) ** (np.arange(0, size, 2, dtype=np.float32) / size)
        angles = np.outer(np.arange(max_tokens, dtype=np.float32), frequencies)
        return self.stored(np.cos(angles)), self.stored(np.sin(angles))

    def parameters(self, prefix: str, outputs: int, inputs: int, biased: bool = True) -> tuple[Array, Array]:
        bias = self.weights.read(f"{prefix}bias", outputs) if biased else np.zeros(outputs, np.float32)
        return self.weights.read(f"{prefix}weight", outputs, inputs).T, bias

    def norm(self, states: str, name: str) -> str:
        scale = self.weights.read(f"{name}.weight", self.width)
        if name.startswith("encoder."):
            return self.node("LayerNormalization", states, scale, epsilon=self.geometry.epsilon)
        shift = self.weights.read(f"{name}.bias", self.width)
        return self.node("LayerNormalization", states, scale, shift, epsilon=_DECISION_EPSILON)

    def split(self, states: str, parts: int, size: int) -> list[str]:
        return [self.node("Slice", states, [n * size], [(n + 1) * size], [2]) for n in range(parts)]

    def narrow(self, wide: str, weight: Array, bias: Array) -> str:
        """Nothing normalises these values, so each token gets a scale of its own."""
        if not self.quantised:
            return self.exact(wide, weight, bias)
        by_token = self.node("Flatten", self.node("Abs", wide), axis=2)
        return self.linear(wide, weight, bias, self.largest(by_token))

    def encoder_layer(self, hidden: str, number: int) -> str:
        prefix, width, inner = f"encoder.layers.{number}", self.width, self.geometry.feed_forward
        local, heads = self.geometry.local_layers[number], self.geometry.heads
        normed = self.norm(hidden, f"{prefix}.attn_norm") if number else hidden
        joined = self.linear(normed, *self.parameters(f"{prefix}.attn.Wqkv.", 3 * width, width, biased=False))
        *unturned, value = self.split(joined, 3, width)
        angles = self.local_angles if local else self.global_angles
        query, key = (self.node("RotaryEmbedding", one, self.positions, *angles, domain=RUNTIME) for one in unturned)
        window = ("", "", self.window) if local else ()
        attended = self.node("MultiHeadAttention", query, key, value, *window, num_heads=heads, domain=RUNTIME)
        merged = self.linear(attended, *self.parameters(f"{prefix}.attn.Wo.", width, width, biased=False))
        hidden = self.node("Add", hidden, merged)

        normed = self.norm(hidden, f"{prefix}.mlp_norm")
        joined = self.linear(normed, *self.parameters(f"{prefix}.mlp.Wi.", 2 * inner, width, biased=False))
        signal, gate = self.split(joined, 2, inner)
        wide = self.node("Mul", self.node("Gelu", signal, domain=RUNTIME), gate)
        update = self.narrow(wide, *self.parameters(f"{prefix}.mlp.Wo.", width, inner, biased=False))
        return self.node("Add", hidden, update)

    def at_markers(self, states: str) -> str:
        return self.node("Gather", states, "markers", axis=1)

    def decision_layer(self, hidden: str, number: int) -> str:
        prefix, width, heads = f"head.layers.{number}", self.width, max(1, self.width // _DECISION_HEAD_SIZE)
        normed = self.norm(hidden, f"{prefix}.norm1")
        joined = self.linear(normed, *self.parameters(f"{prefix}.self_attn.in_proj_", 3 * width, width))
        query, key, value = self.split(joined, 3, width)
        if number == self.geometry.decision_layers - 1:  # only the markers are scored
            query, hidden = self.at_markers(query), self.at_markers(hidden)
        attended = self.node("MultiHeadAttention", query, key, value, num_heads=heads, domain=RUNTIME)
        merged = self.linear(attended, *self.parameters(f"{prefix}.self_attn.out_proj.", width, width))
        hidden = self.node("Add", hidden, merged)

        normed = self.norm(hidden, f"{prefix}.norm2")
        wide = self.node("Relu", self.linear(normed, *self.parameters(f"{prefix}.linear1.", 4 * width, width)))
        return self.node("Add", hidden, self.narrow(wide, *self.parameters(f"{prefix}.linear2.", width, 4 * width)))

    def logits(self) -> str:
        hidden, width = self.norm("words", "encoder.embeddings.norm"), self.width
        for number in range(len(self.geometry.local_layers)):
            hidden = self.encoder_layer(hidden, number)
        kind = self.node("Gather", self.weights.read("type_emb.weight", len(QUESTION_TYPES), width), "question_type")
        hidden = self.node("Add", self.norm(hidden, "encoder.final_norm"), kind)
        for number in range(self.geometry.decision_layers):
            hidden = self.decision_layer(hidden, number)
        marked = self.norm(hidden if self.geometry.decision_layers else self.at_markers(hidden), "scorer.0")
        features = self.node("Gelu", self.exact(marked, *self.parameters("scorer.1.", width, width)), domain=RUNTIME)
        return self.node("Reshape", self.exact(features, *self.parameters("scorer.3.", 1, width)), [-1])


def write(folder: Path, geometry: Geometry, weights: Weights, max_tokens: int, quantised: bool) -> None:
    # A column of zeros quantises to 0 / 0. Whatever that becomes, it is multiplied by its step of zero.
    with (folder / WEIGHTS).open("wb") as spill, np.errstate(invalid="ignore"):
        builder = _Builder(geometry, weights, max_tokens, quantised, spill)
        logits = builder.logits()
    inputs = [
        helper.make_tensor_value_info("words", TensorProto.FLOAT, [1, "tokens", geometry.width]),
        helper.make_tensor_value_info("markers", TensorProto.INT64, ["options"]),
        helper.make_tensor_value_info("question_type", TensorProto.INT64, [1]),
    ]
    (folder / GRAPH).write_bytes(builder.model(inputs, logits).SerializeToString())
