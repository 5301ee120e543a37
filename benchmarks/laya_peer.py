"""An int8 graph of Laya multilingual's shape, for timing. Its weights are random, so its answers mean nothing."""

from pathlib import Path

import numpy as np

from wince.models.laya import exporting
from wince.models.laya.checkpoint import Checkpoint
from wince.models.laya.graph import Geometry
from wince.models.laya.manifest import QUESTION_TYPES, RowFormat
from wince.models.laya.model import LayaModel
from wince.models.laya.sequence import load_tokenizer
from wince.models.tokens import Array

NAME = "laya:multilingual (random weights)"
_ROW = RowFormat(max_tokens=1024, question_tokens=256, start=2, separator=1, marker=4, marker_text="<mask>")


class _RandomWeights:
    """Of a trained model's magnitude, so that no overflow or denormal number slows the run."""

    def __init__(self) -> None:
        self._random = np.random.default_rng(0)

    def read(self, name: str, *shape: int, rows: slice = slice(None)) -> Array:
        noise = (self._random.random((len(range(shape[0])[rows]), *shape[1:]), np.float32) - 0.5) * 0.07
        return noise + 1 if len(shape) == 1 and name.endswith("weight") else noise


def random_multilingual(folder: Path, tokenizer_json: Path) -> LayaModel:
    """Any tokenizer will do. Only the rows in use are read, so the word table's size does not affect the time."""
    geometry = Geometry(
        vocabulary=max(_ROW.marker, *load_tokenizer(tokenizer_json).get_vocab().values()) + 1,
        width=768,
        heads=12,
        feed_forward=1152,
        local_layers=tuple(number % 3 != 0 for number in range(22)),
        reach=64,
        global_base=160_000,
        local_base=160_000,
        decision_layers=2,
    )
    checkpoint = Checkpoint(geometry, _ROW, dict.fromkeys(QUESTION_TYPES, 1.0), tokenizer_json, _RandomWeights())
    folder.mkdir(parents=True, exist_ok=True)
    exporting.write(checkpoint, folder, "int8", "random", lambda *_: None)
    return LayaModel(folder, NAME)
