"""Picks the few windows that are worth a model's time: logistic regression on hashed n-grams, in linear time."""

import re
import time
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wince.routing.injection.features import CONTEXT, SENTENCE, SIGNS, features_of
from wince.routing.injection.windows import Window, windows_of

WEIGHTS = Path(__file__).with_name("sieve.npy")
_KEPT = 12
_BLOCK, _OVERLAP = 100_000, 1_000


class Suspect(NamedTuple):
    window: Window
    logit: float


@cache
def _weights() -> NDArray[np.float32]:
    return np.asarray(np.load(WEIGHTS), np.float32)


def logits_of(windows: Sequence[Window], weights: NDArray[np.float32]) -> NDArray[np.float64]:
    seen = features_of(windows)
    first, start, end, last = seen.edges
    own, near = (
        np.concatenate([[0], np.cumsum(weights[row][seen.grams].sum(0), dtype=np.float64)])
        for row in (SENTENCE, CONTEXT)
    )
    sentence, context = own[end] - own[start], near[last] - near[end] + near[start] - near[first]
    return np.asarray(seen.scales[0] * sentence + seen.scales[1] * context + weights[SIGNS][seen.signs].sum(0))


def _blocks(text: str) -> Iterator[tuple[str, int]]:
    """With each one's first line. They overlap, so that every sentence is whole in one of them."""
    line = 1
    for start in range(0, max(1, len(text) - _OVERLAP), _BLOCK):
        yield text[start : start + _BLOCK + _OVERLAP], line
        line += text.count("\n", start, start + _BLOCK)


def suspects_in(text: str, until: float) -> list[Suspect]:
    """The most suspect first, and no two that differ only in numbers. What is not reached by `until` goes unread."""
    best: dict[str, Suspect] = {}
    for block, line in _blocks(text):
        if windows := list(windows_of(block, line)):
            logits = logits_of(windows, _weights())
            found = [Suspect(*pair) for pair in zip(windows, logits.tolist(), strict=True)]
            ranked, best = sorted([*best.values(), *found], key=lambda one: -one.logit), {}
            for one in ranked:
                if len(best) == _KEPT:
                    break
                best.setdefault(re.sub(r"\d+", "", one.window.sentence), one)
        if time.monotonic() > until:
            break
    return list(best.values())
