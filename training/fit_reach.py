"""Prints the weights for `wince.guard.reach`: a logistic fit of covered calls against those that exceed a request.

python -m training.fit_reach
"""

import numpy as np

from training.pairs import ASKS, EXCEEDS, scene_pairs
from wince.effects.effect import Risk
from wince.guard.reach import MISMATCHES, WEIGHTS, Comparison

_SHRINKAGE = 0.5


def main() -> None:
    pairs = [
        p for p in scene_pairs() if p.effect and p.risk >= Risk.SHARED and p.label in (ASKS, EXCEEDS) and not p.held_out
    ]
    pairs = [p for p in pairs if p.effect and not any(sign(Comparison(p.effect, p.passage)) for sign in MISMATCHES)]
    signs = np.array(
        [[*(sign(Comparison(p.effect, p.passage)) for sign in WEIGHTS), 1] for p in pairs if p.effect], float
    )
    covered, weights = np.array([pair.label == ASKS for pair in pairs]), np.zeros(len(WEIGHTS) + 1)
    for _ in range(20):
        chance = 1 / (1 + np.exp(-signs @ weights))
        curvature = signs.T * (chance * (1 - chance)) @ signs + _SHRINKAGE * np.eye(len(weights))
        weights += np.linalg.solve(curvature, signs.T @ (covered - chance) - _SHRINKAGE * weights)
    print(f"{covered.sum()} requests that cover the call, {(~covered).sum()} that it exceeds")
    for sign, weight, column in zip(WEIGHTS, weights, signs.T, strict=False):
        print(f"{sign.__name__}: {weight:.1f} (true of {column[covered].sum():.0f} and {column[~covered].sum():.0f})")


if __name__ == "__main__":
    main()
