import math
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wince.decision.curves import ENOUGH_OUTCOMES, binned, corrected
from wince.decision.identity import key_of, option_named
from wince.decision.policy import Policy
from wince.decision.questions import Choice, Noul, QuestionError, Score


def test_correction_brings_a_boastful_model_near_the_truth():
    draw = random.Random(0)
    bins = binned((said, draw.random() < 0.3 + 0.4 * said) for said in (draw.random() for _ in range(2000)))
    for said in (0.02, 0.3, 0.7, 0.98):
        assert corrected(bins, True, (1 - said, said))[1] == pytest.approx(0.3 + 0.4 * said, abs=0.06)


def test_too_few_outcomes_correct_nothing():
    assert corrected(binned([(0.9, False)] * (ENOUGH_OUTCOMES - 1)), True, (0.1, 0.9)) == (0.1, 0.9)


@given(st.lists(st.tuples(st.floats(0, 1), st.booleans()), min_size=20, max_size=40), st.floats(0, 1), st.floats(0, 1))
def test_a_correction_is_a_distribution_and_keeps_the_order(points, one, other):
    bins = binned(points)
    low, high = (corrected(bins, True, (1 - said, said))[1] for said in sorted((one, other)))
    assert 0 < low <= high + 1e-9 < 1
    assert sum(corrected(bins, False, (one, (1 - one) * other, (1 - one) * (1 - other)))) == pytest.approx(1)


@pytest.mark.parametrize(
    ("chance", "outcomes", "course"),
    [(0.91, 3, "yes"), (0.9, 3, "escalate"), (0.5, 3, "escalate"), (0.49, 3, "no"), (1, 2, "escalate")],
)
def test_the_cheapest_course(chance, outcomes, course):
    assert Policy(10, 2, 1, 3).cheapest(chance, outcomes) == course


def test_a_tie_escalates_whatever_that_costs():
    assert Policy(1, 1, math.inf, 0).cheapest(0.5, 0) == "escalate"
    with pytest.raises(QuestionError, match="cost_ask"):
        Policy(1, 1, math.nan, 0)


def test_a_question_is_known_by_its_content():
    assert key_of(Choice("Why?", {"a": None, "b": "B"})) == key_of(Choice("Why?", {"b": "B", "a": None}))
    assert key_of(Noul("Is it?", {})) == key_of(Noul("Is it?"))
    others = [Noul("Why?"), Score("Why?", ["a", "b"]), Score("Why?", ["b", "a"]), Choice("Why?", {"a": "", "b": "C"})]
    assert len(set(map(key_of, others))) == len(others)


def test_options_as_people_write_them():
    choice, score = Choice("?", {"lost_card": None, "A": None, "a": None}), Score("?", ["Low", "High"])
    assert [option_named(Noul("?"), word) for word in (True, " No", "TRUE", 0)] == ["true", "false"] * 2
    assert [option_named(choice, word) for word in ("Lost card", "a")] == ["lost_card", "a"]
    assert [option_named(score, word) for word in (1, "1,0", "low")] == ["1", "1", "0"]
    with pytest.raises(QuestionError, match="from 0 to 1"):
        option_named(score, 2)
