"""The local judge, on ONNX Runtime."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from wince.decision.stance import ANYTHING, Prospect, Stance
from wince.models import base
from wince.models.runtime import WordTable, open_session, softmax
from wince.models.shortlist import Shortlist
from wince.models.tokens import MAX_TOKENS, Array, Tokenizer

_SHORTLIST_TOKENS = 80


class LocalModel:
    def __init__(self, folder: Path) -> None:
        with ThreadPoolExecutor(1) as pool:
            tokenizer = pool.submit(Tokenizer, folder / base.PIECES)
            self._session = open_session(folder / base.GRAPH)
            self._tokenizer = tokenizer.result()
        self._words = WordTable(folder / base.WORDS, self._tokenizer.size, self._session.get_inputs()[0].shape[1])
        self._shortlist = Shortlist(
            load_file(folder / base.SHORTLIST),
            lambda text: self._words[self._tokenizer.encode(text)[:_SHORTLIST_TOKENS]],
        )
        self._logits = lru_cache(20_000)(self._infer)

    def restricts(self, passage: str) -> float:
        return float(1 / (1 + np.exp(-self._logits(passage, ANYTHING)[-1])))

    def shortlist(self, passages: Sequence[str], statement: str) -> list[Prospect]:
        return self._shortlist.scores(passages, statement)

    def stance(self, passage: str, statement: str) -> Stance:
        return Stance(*softmax(self._logits(passage, statement)[:-1]))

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
        inputs = {"words": self._words[tokens]} | {name: np.array(size, np.int64) for name, size in sizes.items()}
        return np.array(self._session.run(None, inputs)[0][0])
