"""DeBERTa-v3 with low-rank adapters, for training on a CPU.

The stock implementation projects all 512 relative positions at every step, which costs more than our short pairs do.
This one projects only the distances that occur. `wince.models.graph` is the same network for ONNX Runtime.
"""

import json
from collections.abc import Sequence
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
Head = tuple[dict[str, float], float]
"""What an output starts from: a weight for each of the base's inference labels, and a bias."""


def _packed(weight: Tensor) -> Any:
    """Frozen weights in seven bits, as at run time. Their products take half as long as in floating point."""
    steps = weight.abs().amax(1).double() / 63
    rounded = torch.quantize_per_channel(weight.contiguous(), steps, torch.zeros(len(steps)).long(), 0, torch.qint8)
    return torch.ops.quantized.linear_prepack(rounded, None)


def _multiply(inputs: Tensor, packed: Any) -> Tensor:
    inputs = inputs.float()
    scales = torch.maximum(inputs.amax(-1, keepdim=True), -inputs.amin(-1, keepdim=True)).clamp_(min=1e-20)
    product: Tensor = torch.ops.quantized.linear_dynamic(inputs / scales, packed, False)
    return product.mul_(scales)


class _FrozenProduct(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, inputs: Tensor, projection: "Projection") -> Tensor:
        ctx.transposed = projection.transposed
        return _multiply(inputs, projection.weight)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return _multiply(gradient, ctx.transposed), None


class Projection(nn.Module):
    def __init__(self, weight: Tensor, bias: Tensor, tuned: bool) -> None:
        super().__init__()
        self.weight, self.bias, self.tuned = _packed(weight), bias, tuned
        if tuned:
            self.transposed = _packed(weight.T)
            self.down = nn.Parameter(torch.randn(RANK, weight.shape[1]) / weight.shape[1] ** 0.5)
            self.up = nn.Parameter(torch.zeros(weight.shape[0], RANK))

    def forward(self, inputs: Tensor) -> Tensor:
        flat = inputs.reshape(-1, inputs.shape[-1])
        if self.tuned:
            product = torch.addmm(_FrozenProduct.apply(flat, self), flat @ self.down.T, self.up.T)
        else:
            product = _multiply(flat, self.weight)
        return product.add_(self.bias).view(*inputs.shape[:-1], -1)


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

    def forward(self, hidden: Tensor, positions: Tensor, distance: Tensor, mask: Tensor, rows: int) -> Tensor:
        """Only the first `rows` tokens are computed: the last layer needs just those that are read."""
        project = self.projections

        def by_head(states: Tensor) -> Tensor:
            return states.unflatten(-1, (self.heads, -1)).transpose(-3, -2)

        kept = hidden[:, :rows]
        query, key = by_head(project["query"](kept)), by_head(project["key"](hidden))
        by_query = torch.einsum("bhid,hrd->bhir", query, by_head(project["key"](positions)))
        by_key = torch.einsum("bhjd,hrd->bhrj", key, by_head(project["query"](positions)))
        distance = distance[..., :rows, :].expand(*query.shape[:2], -1, -1)
        scores = query @ key.transpose(-1, -2) + by_query.gather(-1, distance) + by_key.gather(-2, distance)
        attention = (scores / (3 * query.shape[-1]) ** 0.5 + mask[..., :rows, :]).softmax(-1)
        attended = (attention @ by_head(project["value"](hidden))).transpose(1, 2).flatten(2)
        kept = self.norms[0](kept + project["merge"](attended))
        output: Tensor = self.norms[1](kept + project["shrink"](functional.gelu(project["expand"](kept))))
        return output


def _norm(weights: dict[str, Tensor], name: str) -> Any:
    scale, shift = weights[f"{name}.weight"], weights[f"{name}.bias"]
    return lambda states: functional.layer_norm(states, scale.shape, scale, shift, 1e-7)


class Encoder(nn.Module):
    def __init__(self, base: Path, frozen_layers: int, heads: Sequence[Head]) -> None:
        super().__init__()
        if "onednn" in torch.backends.quantized.supported_engines:
            torch.backends.quantized.engine = "onednn"
        config = json.loads((base / "config.json").read_text())
        weights = {name: tensor.float() for name, tensor in load_file(base / "model.safetensors").items()}
        self.words = weights["deberta.embeddings.word_embeddings.weight"]
        self.word_norm = _norm(weights, "deberta.embeddings.LayerNorm")
        self.positions = _norm(weights, "deberta.encoder.LayerNorm")(weights["deberta.encoder.rel_embeddings.weight"])
        self.layers = nn.ModuleList(
            Layer(weights, f"deberta.encoder.layer.{n}.", config["num_attention_heads"], n >= frozen_layers)
            for n in range(config["num_hidden_layers"])
        )
        self.pooler = Projection(weights["pooler.dense.weight"], weights["pooler.dense.bias"], True)
        labels = sorted(config["label2id"], key=config["label2id"].get)
        mix = torch.tensor([[weights_of_labels.get(label, 0.0) for label in labels] for weights_of_labels, _ in heads])
        self.head_weight = nn.Parameter(mix @ weights["classifier.weight"])
        self.head_bias = nn.Parameter(torch.tensor([bias for _, bias in heads]))

    def forward(self, tokens: Tensor) -> Tensor:
        return self.classify(self.summary(tokens))

    def classify(self, summaries: Tensor) -> Tensor:
        return functional.linear(functional.gelu(self.pooler(summaries)), self.head_weight, self.head_bias).float()

    def summary(self, tokens: Tensor) -> Tensor:
        length = tokens.shape[1]
        distance = torch.arange(length)[:, None] - torch.arange(length) + length - 1
        buckets = torch.from_numpy(position_buckets(len(self.positions), length))[distance]
        return self.read(tokens, buckets, (tokens == 0)[:, None, None, :] * -1e4, 1)[:, 0]

    def read(self, tokens: Tensor, buckets: Tensor, mask: Tensor, readers: int) -> Tensor:
        first = int(buckets.min())
        positions, distance = self.positions[first : int(buckets.max()) + 1], buckets - first
        hidden: Tensor = self.word_norm(self.words[tokens])
        for layer in self.layers:
            hidden = layer(hidden, positions, distance, mask, readers if layer is self.layers[-1] else tokens.shape[1])
        return hidden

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
