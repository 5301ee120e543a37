"""Say yes, say no or ask a person: whichever costs least."""

import math
from dataclasses import dataclass
from typing import Literal, Self

from wince.config.keys import Config
from wince.decision.questions import QuestionError

Course = Literal["yes", "no", "escalate"]


@dataclass(frozen=True)
class Policy:
    cost_false_yes: float
    cost_false_no: float
    cost_ask: float
    min_sample: int

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if isinstance(value, bool) or not isinstance(value, int | float) or not value >= 0:
                raise QuestionError([name], "must be a number from 0 up")

    @classmethod
    def of(cls, config: Config) -> Self:
        return cls(config.cost_false_yes, config.cost_false_no, config.cost_ask, config.min_sample)

    def cheapest(self, probability: float, outcomes: int) -> Course:
        """`probability` is that the truth is yes, and `outcomes` is how many of the person's stand behind it."""
        if outcomes < self.min_sample:
            return "escalate"
        costs: dict[Course, float] = {
            "yes": (1 - probability) * self.cost_false_yes if probability < 1 else 0,
            "no": probability * self.cost_false_no if probability > 0 else 0,
            "escalate": self.cost_ask,
        }
        best, second, _ = sorted(costs, key=costs.__getitem__)
        # In floating point, (1 - 0.9) * 10 is just under 1.
        return "escalate" if math.isclose(costs[best], costs[second], rel_tol=1e-9) else best
