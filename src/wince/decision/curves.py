"""Predicted against observed, and the correction that follows from it."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from wince.decision.evaluation import mark

BINS = 10
ENOUGH_OUTCOMES = 20
_TRUST = 4
"""In each bin, the model's own word counts for this many outcomes."""
_NEVER_SURE = 1e-4


@dataclass(frozen=True)
class Bin:
    low: float
    high: float
    count: int
    predicted: float
    observed: float


def point(is_yes_no: bool, distribution: Sequence[float], truth: int) -> tuple[float, bool]:
    """P(yes) and whether it was yes; or else the likeliest option's probability and whether it was right."""
    return (distribution[1], truth == 1) if is_yes_no else mark(distribution, truth)


def binned(points: Iterable[tuple[float, bool]]) -> tuple[Bin, ...]:
    """Only the bins that hold something."""
    groups: dict[int, list[tuple[float, bool]]] = {}
    for chance, happened in points:
        groups.setdefault(min(int(chance * BINS + 1e-9), BINS - 1), []).append((chance, happened))
    return tuple(
        Bin(
            place / BINS, (place + 1) / BINS, len(group), *(sum(part) / len(group) for part in zip(*group, strict=True))
        )
        for place, group in sorted(groups.items())
    )


def corrected(bins: Sequence[Bin], is_yes_no: bool, distribution: Sequence[float]) -> tuple[float, ...]:
    if sum(one.count for one in bins) < ENOUGH_OUTCOMES:
        return tuple(distribution)
    place = 1 if is_yes_no else max(range(len(distribution)), key=distribution.__getitem__)
    chance, rest = _read_off(_knots(bins), distribution[place]), sum(distribution) - distribution[place]
    shares = [one / rest if rest > 1e-9 else 1 / (len(distribution) - 1) for one in distribution]
    return tuple(chance if n == place else (1 - chance) * share for n, share in enumerate(shares))


def _knots(bins: Sequence[Bin]) -> list[tuple[float, float]]:
    """A rising line through what was observed. Where nothing was, the model is left alone as far as that allows."""
    shrunk = [(one.count * one.observed + _TRUST * one.predicted) / (one.count + _TRUST) for one in bins]
    seen = list(zip((one.predicted for one in bins), _rising(shrunk, [one.count for one in bins]), strict=True))
    filled = {round(one.low * BINS) for one in bins}
    wanted = {(place + 0.5) / BINS: (place + 0.5) / BINS for place in range(BINS) if place not in filled}
    wanted[0.0] = max(0.0, seen[0][1] - seen[0][0]) if 0 in filled else 0.0
    wanted[1.0] = min(1.0, 1 + seen[-1][1] - seen[-1][0]) if BINS - 1 in filled else 1.0
    for x, y in wanted.items():
        floor = max((height for at, height in seen if at < x), default=0.0)
        wanted[x] = min(max(y, floor), min((height for at, height in seen if at > x), default=1.0))
    return sorted((wanted | dict(seen)).items())


def _rising(values: Sequence[float], weights: Sequence[int]) -> list[float]:
    """Isotonic regression. SciPy has one, but takes longer to import than a hook may run."""
    pools: list[tuple[float, int, int]] = []
    for value, weight in zip(values, weights, strict=True):
        pools.append((value, weight, 1))
        while len(pools) > 1 and pools[-2][0] > pools[-1][0]:
            (high, one, size), (low, other, more) = pools[-2:]
            pools[-2:] = [((high * one + low * other) / (one + other), one + other, size + more)]
    return [value for value, _, size in pools for _ in range(size)]


def _read_off(knots: Sequence[tuple[float, float]], chance: float) -> float:
    after = min(max(bisect_right(knots, (chance, 2.0)), 1), len(knots) - 1)
    (left, low), (right, high) = knots[after - 1 : after + 1]
    return min(max(low + (high - low) * (chance - left) / (right - left), _NEVER_SURE), 1 - _NEVER_SURE)
