"""The local judge, on ONNX Runtime."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path

import numpy as np
import onnxruntime
from safetensors.numpy import load_file

from wince.decision.stance import ANYTHING, Prospect, Stance
from wince.models import base
from wince.models.shortlist import Shortlist
from wince.models.tokens import MAX_TOKENS, Array, Tokenizer

_MAX_THREADS = 4
_SHORTLIST_TOKENS = 80


def _session(graph: Path) -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = min(os.cpu_count() or 1, _MAX_THREADS)
    # Threads spin between the steps of one run, but not after it, when the agent needs the cores.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    # The graph is written in its final form, and optimising it would only lengthen a cold start.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.enable_mem_pattern = False
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(str(graph), options, providers=["CPUExecutionProvider"])


class LocalModel:
    def __init__(self, folder: Path) -> None:
        with ThreadPoolExecutor(1) as pool:
            tokenizer = pool.submit(Tokenizer, folder / base.PIECES)
            self._session = _session(folder / base.GRAPH)
            self._tokenizer = tokenizer.result()
        self._width = self._session.get_inputs()[0].shape[1]
        # Rows are read rather than mapped, so the table never counts towards resident memory.
        self._words = (folder / base.WORDS).open("rb", buffering=0)
        if os.fstat(self._words.fileno()).st_size < self._tokenizer.size * self._width * 2:
            raise ValueError(f"{base.WORDS} is cut short")
        self._shortlist = Shortlist(
            load_file(folder / base.SHORTLIST),
            lambda text: self._vectors(self._tokenizer.encode(text)[:_SHORTLIST_TOKENS]),
        )
        self._logits = lru_cache(20_000)(self._infer)

    def _vectors(self, tokens: Sequence[int]) -> Array:
        size = self._width * 2
        rows = b"".join(os.pread(self._words.fileno(), size, token * size) for token in tokens)
        return np.frombuffer(rows, "<f2").reshape(-1, self._width).astype(np.float32)

    def restricts(self, passage: str) -> float:
        return float(1 / (1 + np.exp(-self._logits(passage, ANYTHING)[-1])))

    def shortlist(self, passages: Sequence[str], statement: str) -> list[Prospect]:
        return self._shortlist.scores(passages, statement)

    def stance(self, passage: str, statement: str) -> Stance:
        logits = self._logits(passage, statement)[:-1]
        odds = np.exp(logits - logits.max())
        return Stance(*(odds / odds.sum()).tolist())

    def _infer(self, passage: str, statement: str) -> Array:
        tokens = self._tokenizer.pair(passage, statement)
        count = len(tokens)
        sizes = {
            "tokens": [count],
            "last_token": [count - 1],
            "first_distance": [MAX_TOKENS - count],
            "end_distance": [MAX_TOKENS + count - 1],
            "sheared_shape": [0, count, 2 * count - 2],
        }
        inputs = {"words": self._vectors(tokens)} | {name: np.array(size, np.int64) for name, size in sizes.items()}
        return np.array(self._session.run(None, inputs)[0][0])
