"""A logistic model of whether the next step is routine. `training/fit_steps.py` writes its weights."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from wince.events import CallFinished
from wince.routing.steps.features import features_of

WEIGHTS_FILE = Path(__file__).with_name("weights.json")


@dataclass(frozen=True)
class Forecast:
    weights: Mapping[str, float]
    threshold: float

    def chance(self, prompt: str, calls: Sequence[CallFinished]) -> float:
        return 1 / (1 + math.exp(-math.fsum(self.weights.get(name, 0) for name in features_of(prompt, calls))))


@cache
def shipped() -> Forecast:
    return Forecast(**json.loads(WEIGHTS_FILE.read_bytes()))
