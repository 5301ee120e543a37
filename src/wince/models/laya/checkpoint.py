"""Reads a checkpoint's configuration, and refuses whatever the graph would compute differently from Laya."""

import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wince.models.laya.graph import Geometry
from wince.models.laya.layout import ENCODER_CONFIG, LAYA_CONFIG, TENSORS, TOKENIZER, TOKENIZER_CONFIG
from wince.models.laya.manifest import QUESTION_TYPES, RowFormat
from wince.models.laya.sequence import load_tokenizer
from wince.models.laya.tensors import TensorFile, Weights

WORD_TABLE = "encoder.embeddings.tok_embeddings.weight"
_COLDEST, _HOTTEST = 0.5, 5.0
_SUPPORTED_ENCODER = {
    "model_type": "modernbert",
    "hidden_activation": "gelu",
    "attention_bias": False,
    "mlp_bias": False,
    "norm_bias": False,
}


@dataclass(frozen=True)
class Checkpoint:
    geometry: Geometry
    row: RowFormat
    temperatures: dict[str, float]
    tokenizer: Path
    weights: Weights
    half_precision_words: bool = True


def read(folder: Path) -> Checkpoint:
    """Raises ValueError with the cause."""
    laya, encoder, names = (_json_object(folder, name) for name in (LAYA_CONFIG, ENCODER_CONFIG, TOKENIZER_CONFIG))
    _require(laya, {"option_layout": "sequential"})
    _require(encoder, _SUPPORTED_ENCODER)
    geometry, tokenizer = _geometry(encoder, laya), load_tokenizer(folder / TOKENIZER)
    if max(tokenizer.get_vocab().values()) >= geometry.vocabulary:
        raise ValueError(f"its tokenizer has more tokens than the encoder's {geometry.vocabulary}")

    def special(role: str) -> tuple[int, str]:
        text = names[role].get("content") if isinstance(names.get(role), dict) else names.get(role)
        if not isinstance(text, str) or (token := tokenizer.token_to_id(text)) is None:
            raise ValueError(f"{TOKENIZER_CONFIG} names no {role} that the tokenizer knows")
        return token, text

    limits = _count(laya, "max_len", 512), _count(laya, "head_max_len", 192)
    row = RowFormat(*limits, special("cls_token")[0], special("sep_token")[0], *special("mask_token"))
    tensors = TensorFile(folder / TENSORS)
    return Checkpoint(
        geometry, row, _temperatures(laya), folder / TOKENIZER, tensors, tensors.is_half_precision(WORD_TABLE)
    )


def _json_object(folder: Path, name: str) -> dict[str, Any]:
    try:
        content = json.loads((folder / name).read_bytes())
    except ValueError:
        content = None
    if not isinstance(content, dict):
        raise ValueError(f"{name} is not a JSON object")
    return content


def _require(config: dict[str, Any], supported: dict[str, Any]) -> None:
    for key, value in supported.items():
        if config.get(key, value) != value:
            raise ValueError(f"its {key} is {config[key]!r}, and Wince runs only {value!r}")


def _count(config: dict[str, Any], key: str, default: int | None = None, least: int = 1) -> int:
    value = config.get(key, default)
    if not isinstance(value, int) or value < least:
        raise ValueError(f"its {key} is {value!r}, not a whole number of at least {least}")
    return value


def _geometry(encoder: dict[str, Any], laya: dict[str, Any]) -> Geometry:
    layers, period = _count(encoder, "num_hidden_layers"), _count(encoder, "global_attn_every_n_layers", 3)
    kinds = encoder.get("layer_types") or [
        "sliding_attention" if n % period else "full_attention" for n in range(layers)
    ]
    if len(kinds) != layers:
        raise ValueError(f"it has {layers} layers but {len(kinds)} layer_types")
    width, heads = _count(encoder, "hidden_size"), _count(encoder, "num_attention_heads")
    if width % (2 * heads):
        raise ValueError(f"its hidden_size {width} does not divide into {heads} heads of even size")
    return Geometry(
        vocabulary=_count(encoder, "vocab_size"),
        width=width,
        heads=heads,
        feed_forward=_count(encoder, "intermediate_size"),
        local_layers=tuple(kind == "sliding_attention" for kind in kinds),
        reach=_count(encoder, "local_attention", 128) // 2,
        global_base=_rotary_base(encoder, "full_attention", encoder.get("global_rope_theta", 160_000)),
        local_base=_rotary_base(encoder, "sliding_attention", encoder.get("local_rope_theta", 10_000)),
        decision_layers=_count(laya, "head_layers", least=0),
        epsilon=float(encoder.get("norm_eps", 1e-5)),
    )


def _rotary_base(encoder: dict[str, Any], kind: str, in_older_files: float) -> float:
    by_kind = encoder.get("rope_parameters") or encoder.get("rope_scaling") or {}
    parameters = by_kind.get(kind) or by_kind
    _require(parameters, {"rope_type": "default"})
    return float(parameters.get("rope_theta", in_older_files))


def _temperatures(laya: dict[str, Any]) -> dict[str, float]:
    by_type = laya.get("temperature", [1, 1, 1])
    if not isinstance(by_type, list) or len(by_type) != len(QUESTION_TYPES):
        raise ValueError(f"its temperature is {by_type!r}, not a list of three numbers")
    given = dict(zip(QUESTION_TYPES, by_type, strict=True)) | laya.get("temperature_by_options", {})
    return {bucket: _clamped(value) for bucket, value in given.items()}


def _clamped(temperature: Any) -> float:
    """The English checkpoint ships 0.1 for many options, which would pass off a guess as a certainty."""
    try:
        number = math.nan if isinstance(temperature, bool) else float(temperature)
    except (TypeError, ValueError):
        number = math.nan
    return min(_HOTTEST, max(_COLDEST, number)) if math.isfinite(number) else 1.0
