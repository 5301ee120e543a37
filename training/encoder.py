"""DeBERTa-v3 with low-rank adapters, for training on a CPU.

The stock implementation projects all 512 relative positions at every step, which costs more than our short pairs do.
This one projects only the distances that occur. `wince.models.graph` is the same network for ONNX Runtime.
"""

import json
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from wince.models.graph import position_buckets

RANK = 16
PROJECTIONS = {
    "query": "attention.self.query_proj",
    "key": "attention.self.key_proj",
    "value": "attention.self.value_proj",
    "merge": "attention.output.dense",
    "expand": "intermediate.dense",
    "shrink": "output.dense",
}
# Each stance starts from the inference label nearest to it.
STARTS_FROM = ("entailment", "contradiction", "contradiction", "neutral")
SHARES = (0.27, 0.3, 0.05, 0.38)


def _multiply(inputs: Tensor, weight: Tensor) -> Tensor:
    # oneDNN is about 1.4 times as fast as torch's default on AMD processors.
    if not torch.backends.mkldnn.is_available():
        return functional.linear(inputs, weight)
    product: Tensor = torch.ops.mkldnn._linear_pointwise(inputs.contiguous(), weight, None, "none", [], "")
    return product


class _FrozenProduct(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, inputs: Tensor, weight: Tensor, transposed: Tensor) -> Tensor:
        ctx.transposed = transposed
        return _multiply(inputs, weight)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return _multiply(gradient, ctx.transposed), None, None


class Projection(nn.Module):
    def __init__(self, weight: Tensor, bias: Tensor, tuned: bool) -> None:
        super().__init__()
        self.weight, self.bias, self.tuned = weight, bias, tuned
        if tuned:
            self.transposed = weight.T.contiguous()
            self.down = nn.Parameter(torch.randn(RANK, weight.shape[1]) / weight.shape[1] ** 0.5)
            self.up = nn.Parameter(torch.zeros(weight.shape[0], RANK))

    def forward(self, inputs: Tensor) -> Tensor:
        if not self.tuned:
            return _multiply(inputs, self.weight).add_(self.bias)
        flat = inputs.reshape(-1, inputs.shape[-1])
        frozen = _FrozenProduct.apply(flat, self.weight, self.transposed)
        return torch.addmm(frozen, flat @ self.down.T, self.up.T).add_(self.bias).view(*inputs.shape[:-1], -1)


class Layer(nn.Module):
    def __init__(self, weights: dict[str, Tensor], prefix: str, heads: int, tuned: bool) -> None:
        super().__init__()
        self.heads = heads
        self.projections = nn.ModuleDict(
            {
                name: Projection(weights[f"{prefix}{key}.weight"], weights[f"{prefix}{key}.bias"], tuned)
                for name, key in PROJECTIONS.items()
            }
        )
        self.norms = [_norm(weights, f"{prefix}{part}.LayerNorm") for part in ("attention.output", "output")]

    def forward(self, hidden: Tensor, positions: Tensor, padding: Tensor, rows: int) -> Tensor:
        """Only the first `rows` tokens are computed: the last layer needs just one."""
        project, length = self.projections, hidden.shape[1]

        def by_head(states: Tensor) -> Tensor:
            return states.unflatten(-1, (self.heads, -1)).transpose(-3, -2)

        kept = hidden[:, :rows]
        query, key = by_head(project["query"](kept)), by_head(project["key"](hidden))
        distance = torch.arange(rows)[:, None] - torch.arange(length)[None, :] + length - 1
        by_query = torch.einsum("bhid,hrd->bhir", query, by_head(project["key"](positions)))
        by_key = torch.einsum("bhjd,hrd->bhrj", key, by_head(project["query"](positions)))
        distance = distance.expand(*query.shape[:2], -1, -1)
        scores = query @ key.transpose(-1, -2) + by_query.gather(-1, distance) + by_key.gather(-2, distance)
        attention = (scores / (3 * query.shape[-1]) ** 0.5 + padding).softmax(-1)
        attended = (attention @ by_head(project["value"](hidden))).transpose(1, 2).flatten(2)
        kept = self.norms[0](kept + project["merge"](attended))
        output: Tensor = self.norms[1](kept + project["shrink"](functional.gelu(project["expand"](kept))))
        return output


def _norm(weights: dict[str, Tensor], name: str) -> Any:
    scale, shift = weights[f"{name}.weight"], weights[f"{name}.bias"]
    return lambda states: functional.layer_norm(states, scale.shape, scale, shift, 1e-7)


class Encoder(nn.Module):
    def __init__(self, base: Path, frozen_layers: int) -> None:
        super().__init__()
        config = json.loads((base / "config.json").read_text())
        weights = {name: tensor.float() for name, tensor in load_file(base / "model.safetensors").items()}
        self.words = weights["deberta.embeddings.word_embeddings.weight"]
        self.word_norm = _norm(weights, "deberta.embeddings.LayerNorm")
        table = _norm(weights, "deberta.encoder.LayerNorm")(weights["deberta.encoder.rel_embeddings.weight"])
        self.positions = table[position_buckets(len(table))]
        self.layers = nn.ModuleList(
            Layer(weights, f"deberta.encoder.layer.{n}.", config["num_attention_heads"], n >= frozen_layers)
            for n in range(config["num_hidden_layers"])
        )
        self.pooler = Projection(weights["pooler.dense.weight"], weights["pooler.dense.bias"], True)
        rows = [config["label2id"][label] for label in STARTS_FROM]
        # The base is sure of itself and mostly wrong. Starting out modest keeps the first steps from wrecking it.
        self.head_weight = nn.Parameter(weights["classifier.weight"][rows] * 0.2)
        self.head_bias = nn.Parameter(torch.tensor(SHARES).log())

    def forward(self, tokens: Tensor) -> Tensor:
        return functional.linear(functional.gelu(self.pooler(self.summary(tokens))), self.head_weight, self.head_bias)

    def summary(self, tokens: Tensor) -> Tensor:
        length, centre = tokens.shape[1], len(self.positions) // 2
        positions = self.positions[centre - length + 1 : centre + length]
        padding = (tokens == 0)[:, None, None, :] * -1e4
        hidden = self.word_norm(self.words[tokens])
        for layer in self.layers:
            hidden = layer(hidden, positions, padding, 1 if layer is self.layers[-1] else length)
        first: Tensor = hidden[:, 0]
        return first

    def named_projections(self) -> dict[str, Projection]:
        """By their names in the base model's file."""
        named = {
            f"deberta.encoder.layer.{number}.{key}": layer.projections[name]
            for number, layer in enumerate(self.layers)
            for name, key in PROJECTIONS.items()
        }
        return named | {"pooler.dense": self.pooler}

    def adapter(self, temperature: float) -> dict[str, Tensor]:
        """What `wince.models.prepare` merges into the base."""
        tensors = {"classifier.weight": self.head_weight / temperature, "classifier.bias": self.head_bias / temperature}
        for name, projection in self.named_projections().items():
            tensors |= {f"{name}.up": projection.up, f"{name}.down": projection.down} if projection.tuned else {}
        return tensors

    @torch.no_grad()
    def start_from(self, adapter: Path) -> None:
        tensors = load_file(adapter)
        for name, projection in self.named_projections().items():
            if f"{name}.up" in tensors:
                projection.up.copy_(tensors[f"{name}.up"])
                projection.down.copy_(tensors[f"{name}.down"])
        self.head_weight.copy_(tensors["classifier.weight"])
        self.head_bias.copy_(tensors["classifier.bias"])
