"""Writes ONNX graphs from plain arrays, so that no torch is needed."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from onnx import ModelProto, NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

from wince.models.tokens import Array

RUNTIME = "com.microsoft"
# On processors without VNNI, sums of full 8-bit products overflow. Seven bits do not.
_WEIGHT_RANGE = 63
_SMALLEST_SCALE = 0.2


class GraphBuilder:
    def __init__(self, quantised: bool) -> None:
        self.quantised = quantised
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

    def exact(self, inputs: str, weight: Array, bias: Array) -> str:
        return self.node("Add", self.node("MatMul", inputs, weight), bias)

    def linear(self, inputs: str, weight: Array, bias: Array, token_scales: str = "") -> str:
        """A few tokens bring huge values into the feed-forward layers. Scaled one by one, they drown no others."""
        if not self.quantised:
            return self.exact(inputs, weight, bias)
        steps = np.abs(weight).max(0) / _WEIGHT_RANGE
        rounded = np.round(weight / steps).astype(np.int8)
        if not token_scales:
            return self.node("DynamicQuantizeMatMul", inputs, rounded, steps, "", bias, domain=RUNTIME)
        product = self.node(
            "DynamicQuantizeMatMul", self.node("Div", inputs, token_scales), rounded, steps, domain=RUNTIME
        )
        return self.node("Add", self.node("Mul", product, token_scales), bias)

    def largest(self, inputs: str) -> str:
        return self.node("Max", self.node("ReduceMax", inputs, axes=[1]), np.array([_SMALLEST_SCALE], np.float32))

    def model(self, inputs: Sequence[ValueInfoProto], output: str) -> ModelProto:
        outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)]
        graph = helper.make_graph(self.nodes, "wince", inputs, outputs, self.constants)
        operators = [helper.make_opsetid("", 17), helper.make_opsetid(RUNTIME, 1)]
        return helper.make_model(graph, opset_imports=operators, ir_version=9)
