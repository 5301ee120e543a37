"""How alike two texts are in meaning, by a small sentence encoder."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from wince.models.runtime import open_session
from wince.models.tokens import Array

_MAX_CHARACTERS = 1000


class Similarity:
    def __init__(self, pieces: Path, graph: Path) -> None:
        tokenizer = Tokenizer.from_file(pieces)  # which keeps the first 128 tokens
        tokenizer.padding = None
        self._tokenizer, self._session = tokenizer.compile(), open_session(graph, optimise=True)
        self._cached = lru_cache(4096)(self._embed)

    def vector(self, text: str) -> Array:
        return self._cached(text[:_MAX_CHARACTERS])

    def cosines(self, text: str, others: Sequence[str]) -> Array:
        return np.asarray(np.stack([self.vector(other) for other in others]) @ self.vector(text))

    def _embed(self, text: str) -> Array:
        """One text a run: in int8, a batch would make each vector depend on its neighbours."""
        tokens = np.array([self._tokenizer.encode(text).ids], np.int64)
        inputs = {"input_ids": tokens, "attention_mask": np.ones_like(tokens), "token_type_ids": np.zeros_like(tokens)}
        mean = self._session.run(None, inputs)[0][0].mean(0)
        return np.asarray(mean / np.linalg.norm(mean))
