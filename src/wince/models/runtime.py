"""How Wince runs its graphs on ONNX Runtime."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from wince.models.tokens import Array

# Otherwise importing ONNX Runtime writes a device id and a queue of events to ~/.cache.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

_MAX_THREADS = 4


def open_session(graph: Path, optimise: bool = False) -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = min(os.cpu_count() or 1, _MAX_THREADS)
    # Threads spin between the steps of one run, but not after it, when the agent needs the cores.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    if not optimise:  # our own graphs are written in their final form, and it would only lengthen a cold start
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.enable_mem_pattern = False
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(str(graph), options, providers=["CPUExecutionProvider"])


def softmax(logits: Array) -> list[float]:
    odds = np.exp(logits - logits.max(), dtype=np.float64)
    chances: list[float] = (odds / odds.sum()).tolist()
    return chances


class WordTable:
    """Half-precision word vectors on disk. Rows are read rather than mapped, so they never count as resident memory."""

    def __init__(self, path: Path, rows: int, width: int) -> None:
        self._file, self._width = path.open("rb", buffering=0), width
        if os.fstat(self._file.fileno()).st_size < rows * width * 2:
            raise ValueError(f"{path.name} is cut short")

    def __getitem__(self, tokens: Sequence[int]) -> Array:
        size = self._width * 2
        rows = b"".join(os.pread(self._file.fileno(), size, token * size) for token in tokens)
        return np.frombuffer(rows, "<f2").reshape(-1, self._width).astype(np.float32)
