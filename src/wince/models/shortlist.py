"""A tiny network over the base model's word vectors. In microseconds it picks the passages worth the model's time."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache

import numpy as np

from wince.decision.stance import Prospect
from wince.models.overlap import shared_words
from wince.models.tokens import Array


class Shortlist:
    def __init__(self, weights: Mapping[str, Array], vectors_of: Callable[[str], Array]) -> None:
        self._weights = {name: array.astype(np.float32) for name, array in weights.items()}
        self._vectors_of = vectors_of
        self._summary = lru_cache(20_000)(self._summarise)

    def _linear(self, inputs: Array, name: str) -> Array:
        outputs: Array = inputs @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]
        return outputs

    def _summarise(self, text: str, side: str) -> Array:
        """For each of the two scores, a bias and a vector to match with the other side's."""
        words = self._vectors_of(text)
        words = words - words.mean(-1, keepdims=True)
        narrow = self._linear(words / np.sqrt((words**2).mean(-1, keepdims=True) + 1e-5), "narrow")
        padded = np.pad(narrow, ((1, 1), (0, 0)))
        phrases = np.maximum(self._linear(np.hstack([padded[:-2], narrow, padded[2:]]), f"{side}_phrases"), 0)
        return self._linear(np.concatenate([phrases.max(0), phrases.mean(0)]), f"{side}_summary").reshape(2, -1)

    def scores(self, passages: Sequence[str], statement: str) -> list[Prospect]:
        if not passages:
            return []
        said, done = (
            np.stack([self._summary(text, "passage") for text in passages]),
            self._summary(statement, "statement"),
        )
        overlap = np.log1p([[shared_words(text, statement)] for text in passages]) * self._weights["overlap"]
        scores = said[..., 0] + done[:, 0] + (said[..., 1:] * done[:, 1:]).sum(-1) + overlap
        return [Prospect(*row) for row in scores.tolist()]
