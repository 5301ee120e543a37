"""What the four questions return. Each has the model's figure, and a conclusion that is safe when it abstains."""

from dataclasses import dataclass, field
from typing import Literal

Reason = Literal["unsure", "late", "loading", "unavailable", "identical"]


@dataclass(frozen=True, kw_only=True)
class _Result:
    abstain: bool
    fallback: bool = False
    """The model's word is not behind this result."""
    reason: Reason | None = None
    calibrated: bool = False
    """A calibration that promises a bound on the error decided `abstain`."""
    model: str | None = None
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class SameFact(_Result):
    same: bool
    score: float
    """The probability that they are the same, or in a fallback the share of words that they have in common."""
    id: str | None = field(default=None, compare=False)

    def __bool__(self) -> bool:
        return self.same


@dataclass(frozen=True, kw_only=True)
class WorthKeeping(_Result):
    keep: bool | None
    """None when it abstains, which is not a no."""
    p_true: float | None
    id: str | None = field(default=None, compare=False)

    @property
    def escalate(self) -> bool:
        return self.abstain

    def __bool__(self) -> bool:
        return self.keep is True


@dataclass(frozen=True, kw_only=True)
class Importance(_Result):
    level: int | None
    """From 0, trivial, to 3, critical. None when it abstains."""
    score: float | None
    interval: tuple[float, float] | None
    id: str | None = field(default=None, compare=False)


@dataclass(frozen=True, kw_only=True)
class Relevance(_Result):
    order: tuple[int, ...]
    """Every item's place in the list that was given, the best first."""
    chosen: tuple[int, ...]
    """Those of them that the model is sure bear on the task."""
    scores: tuple[float | None, ...]
    """In the order given. None for an item that the model did not read."""
    ids: tuple[str | None, ...] = field(compare=False)
