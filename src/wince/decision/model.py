"""What every decision model does, local or hosted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from wince.decision.questions import Question, Text
from wince.storage import WinceError


class ModelError(WinceError):
    """The model gave no usable answer, so a chain goes on to the next. The message names the remedy."""


class TooLongError(ModelError):
    """The request is more than this model can read."""


@dataclass(frozen=True)
class Prediction:
    model: str
    """With its version, where there is one."""
    distributions: Mapping[str, Sequence[float]]
    """For each question's id, a probability for each of its `options`, in their order. They sum to one."""
    input_tokens: int = 0
    output_tokens: int = 0
    warnings: tuple[str, ...] = ()


class DecisionModel(Protocol):
    def predict(self, state: Text, questions: Mapping[str, Question], deadline: float) -> Prediction:
        """Answers every question by `deadline`, on the monotonic clock, or raises `ModelError`. Thread-safe."""
