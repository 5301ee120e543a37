"""The promises are statistical claims, so they are tested over many seeded draws from worlds whose truth is known."""

import numpy as np
import pytest
from mapie.classification import SplitConformalClassifier
from mapie.regression import SplitConformalRegressor
from scipy.special import softmax
from scipy.stats import binom
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

from wince.decision import bounds, conformal
from wince.decision.guarantee import fit

ERROR, CONFIDENCE = 0.1, 0.9


def world(random, count, options=4, clarity=3.0, boast=2.0):
    """What an overconfident model says, the true chances, and the truths."""
    logits = random.normal(size=(count, options)) * clarity
    chances = softmax(logits, -1)
    return softmax(logits * boast, -1), chances, (chances.cumsum(-1) > random.random((count, 1))).argmax(-1)


def fitted(said, truths, is_score=False):
    return fit(said, np.zeros((len(said), 0)), truths, is_score, ERROR, CONFIDENCE)


@pytest.mark.parametrize("count", [9, 25, 150])
def test_coverage_is_bounded_from_both_sides(count):
    random, sets, intervals = np.random.default_rng(count), [], []
    for _ in range(600):
        said, _, truths = world(random, count + 100, clarity=1, boast=1.5)
        known, new, truth = (said[:count], truths[:count], ERROR), said[count:], truths[count:]
        sets.append(np.mean(new[np.arange(100), truth] >= conformal.set_floor(*known)))
        intervals.append(np.mean(abs(conformal.expected_levels(new) - truth) <= conformal.half_width(*known)))
    for coverages in (sets, intervals):
        noise = 3 * np.std(coverages) / np.sqrt(len(coverages))
        assert 1 - ERROR - noise <= np.mean(coverages) <= 1 - ERROR + 1 / (count + 1) + noise


@pytest.mark.parametrize(("options", "clarity", "least_acted"), [(2, 3.0, 0.5), (4, 4.0, 0.45)])
def test_both_promises_hold_after_learning(options, clarity, least_acted):
    random, runs = np.random.default_rng(options), []
    new, chances, _ = world(random, 4000, options, clarity)
    for _ in range(100):
        said, _, truths = world(random, 300, options, clarity)
        rule, _ = fitted(said, truths)
        weighed, certainty = rule.weigh(new, np.zeros((len(new), 0)))
        acted, risks = certainty >= (rule.threshold or 2), 1 - chances[np.arange(len(new)), weighed.argmax(-1)]
        broken = acted.any() and risks[acted].mean() > ERROR
        runs.append((((weighed >= rule.reach) * chances).sum(-1).mean(), acted.mean(), broken))
    coverage, share, broken = np.mean(runs, 0)
    assert 0.89 < coverage < 0.915
    assert broken <= 1 - CONFIDENCE
    assert share > least_acted


@pytest.mark.parametrize("tilt", [0, 0.15], ids=["flat", "wrong more when surer"])
def test_a_model_just_over_the_limit_passes_no_more_often_than_allowed(tilt):
    random, passed, runs = np.random.default_rng(1), 0, 1500
    for _ in range(runs):
        certainty = random.uniform(0.5, 1, 200)
        wrong = random.random(200) < ERROR + 0.001 + tilt * (certainty - 0.75)
        passed += bool(bounds.certified(np.linspace(0.7, 0.5, 20), certainty, wrong, ERROR, CONFIDENCE))
    assert passed <= binom.ppf(0.99, runs, 1 - CONFIDENCE)
    assert tilt or passed > runs * 0.04, "a bound that is never reached wastes examples"


def test_the_fewest_examples_are_enough_and_one_less_is_not():
    assert bounds.examples_needed(ERROR, CONFIDENCE) == 22
    said, truths = np.tile([0.2, 0.8], (22, 1)), np.ones(22, int)
    less_sure = fitted(said, truths)[0].read(np.array([0.25, 0.75]), np.zeros(0))
    assert (less_sure.acts, less_sure.covered) == (True, (1,))
    rule, trial = fitted(said[1:], truths[1:])
    reading = rule.read(said[0], np.zeros(0))
    assert (reading.acts, reading.covered, trial.examples_needed, trial.abstention) == (False, (0, 1), 22, 1)


def test_vectors_teach_what_the_model_does_not_know_and_strangers_abstain():
    random = np.random.default_rng(0)
    truths = random.integers(3, size=300)
    vectors = np.eye(20)[truths] + random.normal(size=(300, 20)) * 0.1
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    rule, trial = fit(np.full((300, 3), 1 / 3), vectors, truths, False, ERROR, CONFIDENCE)
    assert trial.accuracy > 0.98
    assert trial.abstention < 0.2
    assert not rule.read(np.array([1.0, 0, 0]), np.eye(20)[19]).acts


class Given(ClassifierMixin, BaseEstimator):
    classes_, fitted_ = np.arange(4), True

    def fit(self, *_):
        return self

    def predict_proba(self, said):
        return np.asarray(said)

    def predict(self, said):
        return np.argmax(said, -1)


class Expected(RegressorMixin, BaseEstimator):
    fitted_ = True

    def fit(self, *_):
        return self

    def predict(self, said):
        return conformal.expected_levels(np.asarray(said))


@pytest.mark.parametrize(("count", "error"), [(50, 0.1), (180, 0.1), (301, 0.05), (77, 0.2)])
def test_sets_and_intervals_agree_with_mapie(count, error):
    said, _, truths = world(np.random.default_rng(count), count + 300, clarity=1.5, boast=1)
    known, new = (said[:count], truths[:count]), said[count:]
    peer = SplitConformalClassifier(Given(), confidence_level=1 - error, conformity_score="lac").conformalize(*known)
    assert (peer.predict_set(new)[1][:, :, 0] == (new >= conformal.set_floor(*known, error))).all()
    peer = SplitConformalRegressor(Expected(), confidence_level=1 - error).conformalize(*known)
    ours = [conformal.interval(one, conformal.half_width(*known, error)) for one in new]
    assert np.allclose(ours, peer.predict_interval(new)[1][:, :, 0].clip(0, 3), atol=1e-5)
