"""Fits the logistic model of `wince.routing.steps` on one repository's sessions, and its threshold on another's.

python -m training.fit_steps PUBLIC
"""

import argparse
import json
from collections import Counter
from pathlib import Path

import numpy as np
from scipy import sparse, special

from benchmarks.recorded_steps import Step, steps_of
from wince.routing.steps.features import features_of
from wince.routing.steps.forecast import WEIGHTS_FILE, Forecast
from wince.routing.steps.kinds import went_wrong

_FITTED_ON, _THRESHOLD_ON = "entireio/cli", "FSM1/cipher-box"
_RAREST, _SHRINKAGE, _MOST_WRONG = 30, 30.0, 0.1


def _open_to_choice(steps: list[Step]) -> list[Step]:
    return [step for step in steps if not (step.calls and went_wrong(step.calls[-1]))]


def fit(steps: list[Step]) -> dict[str, float]:
    present = [features_of(step.prompt, step.calls) for step in steps]
    names = sorted(name for name, count in Counter(name for one in present for name in one).items() if count >= _RAREST)
    column = {name: place for place, name in enumerate(names)}
    cells = np.array([(row, column[name]) for row, one in enumerate(present) for name in one if name in column])
    signs = sparse.csr_array((np.ones(len(cells)), (cells[:, 0], cells[:, 1])), (len(steps), len(names)))
    routine, weights = np.array([step.routine for step in steps]), np.zeros(len(names))
    for _ in range(10):
        chance = special.expit(np.asarray(signs @ weights))
        curvature = sparse.csr_array((signs.T * (chance * (1 - chance))) @ signs).toarray()
        curvature += _SHRINKAGE * np.eye(len(names))
        weights += np.linalg.solve(curvature, signs.T @ (routine - chance) - _SHRINKAGE * weights)
    return {name: round(float(weight), 3) for name, weight in zip(names, weights, strict=True)}


def lowest_safe_threshold(forecast: Forecast, steps: list[Step]) -> float:
    chances = np.array([forecast.chance(step.prompt, step.calls) for step in steps])
    routine = np.array([step.routine for step in steps])
    for threshold in np.arange(50, 100) / 100:
        if (sent := chances >= threshold).any() and 1 - routine[sent].mean() <= _MOST_WRONG:
            print(f"At {threshold}, {sent.sum()} of {len(steps)} go small and {(~routine[sent]).sum()} are not routine")
            return float(threshold)
    raise SystemExit(f"No threshold keeps the error within {_MOST_WRONG:.0%}, so nothing was written")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("public", type=Path)
    public = parser.parse_args().public
    weights = fit(_open_to_choice(steps_of(public, _FITTED_ON)))
    calls = [step for step in _open_to_choice(steps_of(public, _THRESHOLD_ON)) if step.next_call]
    threshold = lowest_safe_threshold(Forecast(weights, 1), calls)
    WEIGHTS_FILE.write_text(json.dumps({"threshold": threshold, "weights": weights}, indent=0) + "\n", "utf-8")


if __name__ == "__main__":
    main()
