"""Geometry for the page's plots. Positions are percentages, so a plot fits any width while its text keeps its size."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from wince.context.collapse import Step

_MOST_TICKS = 4


class Plot(NamedTuple):
    plain: str
    collapsed: str
    between: str
    across: list[tuple[float, int]]
    """Ticks: a position and its value."""
    down: list[tuple[float, int]]
    places: dict[int, float]
    """Of each step."""


def _spacing(span: float) -> int:
    """The least of 1, 2, 5, 10 and so on that divides the span into few enough parts."""
    magnitude = int(10 ** math.floor(math.log10(max(span / _MOST_TICKS, 1))))
    return next(magnitude * one for one in (1, 2, 5, 10) if magnitude * one * _MOST_TICKS >= span)


def tokens_by_step(usage: Sequence[Step]) -> Plot:
    first, last = usage[0].step, usage[-1].step
    highest = max(1, *(one.plain + one.other for one in usage))
    rise, stride = _spacing(highest), _spacing(last - first)
    top = math.ceil(highest / rise) * rise

    def across(step: int) -> float:
        return round(100 * (step - first) / (last - first), 2) if last > first else 50

    def points(results: Callable[[Step], int]) -> list[str]:
        found = [f"{across(one.step)},{100 - 100 * (results(one) + one.other) / top:.2f}" for one in usage]
        return found * 2 if first == last else found  # a line of no length is drawn as a dot

    plain, collapsed = points(lambda one: one.plain), points(lambda one: one.collapsed)
    return Plot(
        " ".join(plain),
        " ".join(collapsed),
        " ".join(plain + collapsed[::-1]),
        [(across(step), step) for step in range(math.ceil(first / stride) * stride, last + 1, stride)],
        [(100 - 100 * value / top, value) for value in range(0, top + 1, rise)],
        {one.step: across(one.step) for one in usage},
    )
