"""Reads a safetensors file one tensor at a time. The safetensors package cannot hand bf16 to plain numpy."""

import json
import math
from pathlib import Path
from typing import Protocol

import numpy as np

from wince.models.tokens import Array

_STORED_AS = {"F16": "<f2", "F32": "<f4", "BF16": "<u2"}


class Weights(Protocol):
    def read(self, name: str, *shape: int, rows: slice = ...) -> Array:
        """The tensor, or some of its rows, in single precision. Raises ValueError unless it has this shape."""


class TensorFile:
    def __init__(self, path: Path) -> None:
        self._path = path
        with path.open("rb") as content:
            self._start = 8 + int.from_bytes(content.read(8), "little")
            if self._start > path.stat().st_size:
                raise ValueError(f"{path.name} is cut short or is not a safetensors file")
            self._entries = json.loads(content.read(self._start - 8))

    def is_half_precision(self, name: str) -> bool:
        return bool(self._entries.get(name, {}).get("dtype") == "F16")

    def read(self, name: str, *shape: int, rows: slice = slice(None)) -> Array:
        if not (entry := self._entries.get(name)):
            raise ValueError(f"{self._path.name} has no tensor {name}")
        if entry["shape"] != list(shape):
            raise ValueError(f"{name} has the shape {entry['shape']}, where the configuration says {list(shape)}")
        if entry["dtype"] not in _STORED_AS:
            raise ValueError(f"{name} is stored as {entry['dtype']}, not as {' or '.join(_STORED_AS)}")
        kind, row_size = np.dtype(_STORED_AS[entry["dtype"]]), math.prod(shape[1:])
        first, end, _ = rows.indices(shape[0])
        offset = self._start + entry["data_offsets"][0] + first * row_size * kind.itemsize
        values = np.fromfile(self._path, kind, (end - first) * row_size, offset=offset)
        if values.size < (end - first) * row_size:
            raise ValueError(f"{self._path.name} is cut short")
        # A bf16 number is the upper half of a single-precision one.
        values = (values.astype("<u4") << 16).view("<f4") if entry["dtype"] == "BF16" else values.astype(np.float32)
        if not np.isfinite(values).all():
            raise ValueError(f"{name} holds values that are not finite")
        return values.reshape(-1, *shape[1:])
