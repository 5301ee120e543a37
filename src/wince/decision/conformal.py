"""Split conformal prediction: sets and intervals that hold the truth at a stated rate."""

import math

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Truths = NDArray[np.int64]
Flags = NDArray[np.bool_]
DECIMALS = 6


def _at_rank(scores: Floats, error: float, beyond: float) -> float:
    """A new score, exchangeable with these, is above the result with probability at most `error`."""
    rank = math.ceil((len(scores) + 1) * (1 - error) - 1e-9)
    return float(np.sort(scores)[rank - 1]) if rank <= len(scores) else beyond


def set_floor(probabilities: Floats, truths: Truths, error: float) -> float:
    """A set holds each option whose probability is at least this."""
    return -_at_rank(-probabilities[np.arange(len(truths)), truths], error, beyond=0.0)


def expected_levels(probabilities: Floats) -> Floats:
    return np.asarray(np.round(probabilities @ np.arange(probabilities.shape[-1]), DECIMALS))


def half_width(probabilities: Floats, truths: Truths, error: float) -> float:
    """An interval reaches this far to each side of the expected level."""
    misses = np.asarray(np.abs(expected_levels(probabilities) - truths).round(DECIMALS), np.float64)
    return _at_rank(misses, error, beyond=float(probabilities.shape[1]))


def interval(probabilities: Floats, reach: float) -> tuple[float, float]:
    middle, top = float(expected_levels(probabilities)), len(probabilities) - 1.0
    return round(max(0.0, middle - reach), DECIMALS), round(min(top, middle + reach), DECIMALS)
