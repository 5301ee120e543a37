"""A finite-sample bound on the error among the answers that are acted on.

A rule acts on answers whose certainty reaches a threshold. For a threshold chosen without the held-out examples, the
number of errors among those that it accepts is binomial, so "its error is over the limit" has an exact test. The
thresholds are tested in an order fixed beforehand, stopping at the first that fails. All that pass then hold at once,
with the stated confidence, and any of them may be used.
"""

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import bdtr, expit, logit, ndtr, ndtri

from wince.decision.conformal import Flags, Floats

_STEPS = 50
_NEARLY_AS_GOOD = 0.02
_DOUBT = 0.15
"""Even the surest answers are assumed wrong at this share of the limit. With none, the start was often too strict."""


def examples_needed(error: float, confidence: float, seen: float = 0.0) -> int:
    """The fewest answers that bear out the promise, if a share `seen` of them, below `error`, is wrong."""
    count = max(1, math.ceil(math.log(1 - confidence) / math.log1p(-error) - 1e-9))
    while not passes(round(seen * count), count, error, confidence):
        count += 1 + count // 50
    return count


def passes(wrong: int, count: int, error: float, confidence: float) -> bool:
    return count > 0 and bool(bdtr(wrong, count, error) <= 1 - confidence + 1e-12)


def certified(order: Sequence[float], certainty: Floats, wrong: Flags, error: float, confidence: float) -> list[float]:
    held = []
    for threshold in order:
        acted = certainty >= threshold
        if not passes(int(wrong[acted].sum()), int(acted.sum()), error, confidence):
            break
        held.append(threshold)
    return held


def testing_order(certainty: Floats, wrong: Flags, held_out: int, error: float, confidence: float) -> list[float]:
    """From examples that are not held out: the threshold likeliest to pass, and then ever looser ones.

    The strictest would be a poor start, since it accepts too few examples to prove anything.
    """
    if not len(eligible := certainty[certainty > 0]):
        return [1e-9]
    risks = _smoothed_risks(eligible, wrong[certainty > 0])
    steps = np.unique(np.quantile(eligible, np.linspace(0, 1, _STEPS + 1)[1:], method="lower"))[::-1]
    thresholds = [*steps.tolist(), 1e-9]
    accepted = [eligible >= threshold for threshold in thresholds]
    counts = held_out * np.array([acted.sum() for acted in accepted]) / len(certainty)
    rates = np.array([risks[acted].mean() for acted in accepted]) * (1 - _DOUBT * error) + _DOUBT * error
    # A normal approximation is enough for planning, and has none of the binomial's steps to be lured by.
    tolerated = counts * error - ndtri(confidence) * np.sqrt(counts * error * (1 - error)) - 0.5
    chances = ndtr((tolerated - counts * rates) / np.sqrt(counts * rates * (1 - rates) + 1e-9))
    return thresholds[int(np.argmax(chances >= chances.max() * (1 - _NEARLY_AS_GOOD))) :]


def _smoothed_risks(certainty: Floats, wrong: Flags) -> Floats:
    """Each answer's chance of being wrong, by a logistic curve that leans towards falling as certainty rises."""
    from scipy.optimize import minimize

    odds = logit(np.clip(certainty, 1e-3, 1 - 1e-6))
    odds = (odds - odds.mean()) / (odds.std() + 1e-9)

    def loss(line: Floats) -> float:
        risk = line[0] + line[1] * odds
        return float((np.logaddexp(0, risk) - wrong * risk).sum() + (line[0] + 2) ** 2 / 8 + (line[1] + 1) ** 2 / 2)

    level, slope = minimize(loss, np.array([-2.0, -1.0])).x
    return np.asarray(expit(level + slope * odds))
