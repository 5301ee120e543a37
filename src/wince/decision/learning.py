"""What a few labelled examples add to a model: a ridge regression on sentence vectors, blended with its answer."""

from dataclasses import dataclass

import numpy as np
from scipy.special import log_softmax, softmax

from wince.decision.conformal import DECIMALS, Flags, Floats, Truths

_RIDGE = 0.5
_LEAST_CHANCE = 1e-4
_RIDGE_SCALE = 10
"""Ridge scores run from about 0 to 1, and log-probabilities over about ten times that."""
_WORTH_LEARNING = 3.0
"""In log-likelihood over the examples. A smaller gain may be noise, and the model is left as it is."""
_UNFAMILIAR_SHARE, _SURELY_FAMILIAR = 0.04, 0.6


@dataclass(frozen=True)
class Head:
    trust: float
    """The weight of the model's log-probabilities."""
    biases: Floats
    weights: Floats
    """From a sentence vector to each option."""

    def applied(self, probabilities: Floats, vectors: Floats) -> Floats:
        return _chances(self.trust * _logs(probabilities) + self.biases + vectors @ self.weights)


@dataclass(frozen=True)
class Neighbourhood:
    """The texts that the examples were like. The options may not fit one that is far from them all."""

    vectors: Floats
    least_likeness: float

    def holds(self, vectors: Floats) -> Flags:
        return np.asarray((vectors @ self.vectors.T).max(-1) >= self.least_likeness)


def _logs(probabilities: Floats) -> Floats:
    return np.log(probabilities + _LEAST_CHANCE)


def _chances(logits: Floats) -> Floats:
    return np.asarray(np.round(softmax(logits, -1), DECIMALS))


def learn(probabilities: Floats, vectors: Floats, truths: Truths) -> tuple[Head | None, Floats]:
    """With each example's probabilities as if it had been left out. `vectors` may have no columns."""
    from scipy.optimize import minimize

    wanted, logs = np.eye(probabilities.shape[1])[truths], _logs(probabilities)
    solved = np.linalg.solve(vectors.T @ vectors + _RIDGE * np.eye(vectors.shape[1]), vectors.T)
    weights, leverage = solved @ wanted * _RIDGE_SCALE, np.einsum("ij,ji->i", vectors, solved)[:, None]
    left_out = (vectors @ weights - leverage * wanted * _RIDGE_SCALE) / (1 - leverage)

    def logits(blend: Floats) -> Floats:
        return np.asarray(blend[0] * logs + blend[1] * left_out + blend[2:])

    def loss(blend: Floats) -> tuple[float, Floats]:
        fitted, moved = log_softmax(logits(blend), -1), blend - unchanged
        residual = np.exp(fitted) - wanted
        slope = np.array([(residual * logs).sum(), (residual * left_out).sum(), *residual.sum(0)])
        return float(-(fitted * wanted).sum() + (stiffness * moved**2).sum() / 2), slope + stiffness * moved

    unchanged = np.array([1.0, 0.0, *np.zeros(wanted.shape[1])])
    stiffness = np.array([2.0, 2.0, *np.full(wanted.shape[1], wanted.shape[1] / 4)])
    limits = [(0.05, None), (0, None), *[(None, None)] * wanted.shape[1]]
    best = minimize(loss, unchanged, jac=True, method="L-BFGS-B", bounds=limits)
    if loss(unchanged)[0] - best.fun < _WORTH_LEARNING:
        return None, np.round(probabilities, DECIMALS)
    return Head(float(best.x[0]), best.x[2:], best.x[1] * weights), _chances(logits(best.x))


def neighbourhood(vectors: Floats) -> tuple[Neighbourhood, Flags]:
    """With whether each example would be in it, had it been left out."""
    nearest = (vectors @ vectors.T - 2 * np.eye(len(vectors))).max(-1)
    least = min(float(np.quantile(nearest, _UNFAMILIAR_SHARE)), _SURELY_FAMILIAR)
    return Neighbourhood(vectors, least), nearest >= least
