"""Turns a checkpoint into the files that `LayaModel` runs."""

import shutil
from pathlib import Path

import numpy as np

from wince.models.laya import graph, manifest
from wince.models.laya.checkpoint import WORD_TABLE, Checkpoint
from wince.models.laya.manifest import Manifest
from wince.models.progress import Progress

_ROWS_AT_ONCE = 8192


def write(checkpoint: Checkpoint, folder: Path, precision: str, source: str, progress: Progress) -> None:
    geometry, step = checkpoint.geometry, f"Building Laya in {precision}"
    # Rounding finer words to half precision would move the logits by more than an fp32 export may.
    parts = 2 if precision == "fp32" and not checkpoint.half_precision_words else 1
    progress(step, 0, 2)
    shutil.copyfile(checkpoint.tokenizer, folder / manifest.TOKENIZER)
    _write_words(checkpoint, folder / manifest.WORDS, parts)
    progress(step, 1, 2)
    graph.write(folder, geometry, checkpoint.weights, checkpoint.row.max_tokens, quantised=precision == "int8")
    sizes = geometry.vocabulary, geometry.width, parts
    Manifest(precision, source, checkpoint.row, checkpoint.temperatures, *sizes).write(folder)
    progress(step, 2, 2)


def _write_words(checkpoint: Checkpoint, target: Path, parts: int) -> None:
    shape = checkpoint.geometry.vocabulary, checkpoint.geometry.width
    with target.open("wb") as output:
        for start in range(0, shape[0], _ROWS_AT_ONCE):
            exact = checkpoint.weights.read(WORD_TABLE, *shape, rows=slice(start, start + _ROWS_AT_ONCE))
            rounded = exact.astype("<f2")
            output.write((np.hstack([rounded, (exact - rounded).astype("<f2")]) if parts == 2 else rounded).tobytes())
