"""From labelled answers to a rule with two promises: its sets hold the truth, and what it acts on is seldom wrong.

The examples are split at random. One part teaches the head and plans the tests. The other is held out from both, and
alone carries the promises.
"""

from dataclasses import dataclass, replace

import numpy as np

from wince.decision import bounds, conformal
from wince.decision.conformal import DECIMALS, Flags, Floats, Truths
from wince.decision.learning import Head, Neighbourhood, learn, neighbourhood

_SHARE_TO_LEARN, _MOST_TO_LEARN = 0.4, 2000
_SHARE_TO_PLAN, _MOST_TO_PLAN = 0.25, 400
"""With no sentence vectors there is little to learn."""
_FEWEST_TO_LEARN = 12
_WORTH_ESTIMATING = 0.8


@dataclass(frozen=True)
class Reading:
    probabilities: tuple[float, ...]
    covered: tuple[int, ...]
    """The options in the set, or the levels in the interval."""
    interval: tuple[float, float] | None
    acts: bool


@dataclass(frozen=True)
class Rule:
    is_score: bool
    reach: float
    """For a score, half the interval's width. Otherwise the least probability of an option in the set."""
    threshold: float | None = None
    """The least certainty to act on, if any was proved safe."""
    head: Head | None = None
    familiar: Neighbourhood | None = None

    def weigh(self, probabilities: Floats, vectors: Floats) -> tuple[Floats, Floats]:
        """The probabilities after learning, and the certainty: the greatest of them, or 0 for an unfamiliar text."""
        chances = self.head.applied(probabilities, vectors) if self.head else np.round(probabilities, DECIMALS)
        return chances, chances.max(-1) * (self.familiar.holds(vectors) if self.familiar else 1)

    def read(self, probabilities: Floats, vector: Floats) -> Reading:
        chances, certainty = self.weigh(probabilities, vector)
        span, places = conformal.interval(chances, self.reach) if self.is_score else None, np.arange(len(chances))
        inside = (span[0] <= places) & (places <= span[1]) if span else chances >= self.reach
        acts = self.threshold is not None and bool(certainty >= self.threshold)
        if acts and not span:  # with few examples the set may be empty even so; a larger one keeps its promise
            inside[chances.argmax()] = True
        return Reading(tuple(chances.tolist()), tuple(places[inside].tolist()), span, acts)


@dataclass(frozen=True)
class Trial:
    """How a rule did on the examples that were held out."""

    learned_from: int
    held_out: int
    accuracy: float
    coverage: float
    mean_size: float
    abstention: float
    acted_error: float | None
    examples_needed: int | None
    """When nothing is promised and more examples could change that."""


def fit(
    probabilities: Floats, vectors: Floats, truths: Truths, is_score: bool, error: float, confidence: float
) -> tuple[Rule, Trial]:
    """The examples must be in random order. `vectors` has no columns where there is no sentence encoder."""
    fewest, count = bounds.examples_needed(error, confidence), len(truths)
    share, most = (_SHARE_TO_LEARN, _MOST_TO_LEARN) if vectors.shape[1] else (_SHARE_TO_PLAN, _MOST_TO_PLAN)
    cut = min(int(count * share), most, count - 2 * fewest)
    cut = cut if cut >= _FEWEST_TO_LEARN else 0
    rule = Rule(is_score, reach=probabilities.shape[1] if is_score else 0.0)
    planning: tuple[Floats, Flags] = np.zeros(0), np.zeros(0, bool)
    if cut:
        head, left_out = learn(probabilities[:cut], vectors[:cut], truths[:cut])
        familiar, inside = neighbourhood(vectors[:cut]) if vectors.shape[1] else (None, np.ones(cut, bool))
        rule = replace(rule, head=head, familiar=familiar)
        planning = left_out.max(-1) * inside, left_out.argmax(-1) != truths[:cut]
    order = bounds.testing_order(*planning, count - cut, error, confidence)

    held_out = probabilities[cut:], vectors[cut:], truths[cut:]
    chances, certainty = rule.weigh(*held_out[:2])
    wrong, needed = chances.argmax(-1) != truths[cut:], None
    if count < fewest:
        return rule, _trial(rule, *held_out, cut, fewest)
    reach = (conformal.half_width if is_score else conformal.set_floor)(chances, truths[cut:], error)
    safe = bounds.certified(order, certainty, wrong, error, confidence)
    # Any safe threshold keeps the promise. Where one can, it also keeps from acting on an answer whose set is empty.
    threshold = min((one for one in safe if is_score or one >= reach), default=max(safe, default=None))
    tried = wrong[certainty >= order[0]]
    if not safe and len(tried) and tried.mean() < error * _WORTH_ESTIMATING:
        enough = bounds.examples_needed(error, confidence, float(tried.mean()))
        needed = max(count + 1, round(count * enough / len(tried)))
    rule = replace(rule, reach=reach, threshold=threshold)
    return rule, _trial(rule, *held_out, cut, needed)


def _trial(rule: Rule, probabilities: Floats, vectors: Floats, truths: Truths, cut: int, needed: int | None) -> Trial:
    readings = list(map(rule.read, probabilities, vectors))
    wrong = np.argmax([one.probabilities for one in readings], -1) != truths
    acted = np.array([one.acts for one in readings])
    covered = [truth in one.covered for one, truth in zip(readings, truths, strict=True)]
    sizes = [one.interval[1] - one.interval[0] if one.interval else len(one.covered) for one in readings]
    accuracy, coverage, size, abstention = (round(float(np.mean(one)), 4) for one in (~wrong, covered, sizes, ~acted))
    acted_error = round(float(wrong[acted].mean()), 4) if acted.any() else None
    return Trial(cut, len(truths), accuracy, coverage, size, abstention, acted_error, needed)
