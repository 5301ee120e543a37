import contextlib
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wince.decision.answers import headline, response_to
from wince.decision.evaluation import calibration_error, labelled_from
from wince.decision.model import Prediction
from wince.decision.questions import Choice, Noul, QuestionError, Request, Score, to_wire

NOUL = {"type": "noul", "instructions": "Is it?"}
JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.text(max_size=5) | st.sampled_from(["noul", "choice", "score"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["true", "a", "b", ""]), inner),
    max_leaves=6,
)


def asking(question):
    return {"state": "s", "questions": {"q": question}}


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ([], "request"),
        ({"questions": {"q": NOUL}}, "state"),
        (asking(NOUL) | {"state": 3}, "state"),
        (asking(NOUL) | {"state": {"a": [float("nan")]}}, "state.a.0"),
        (asking(NOUL) | {"state": {"when": object()}}, "state.when"),
        (asking(NOUL) | {"state": "\ud800"}, "state"),
        (asking(NOUL) | {"state": json.loads("[" * 200 + "]" * 200)}, "state"),
        (asking(NOUL) | {"model": 3}, "model"),
        (asking(NOUL) | {"assets": {"a": {}}}, "assets"),
        ({"state": "s", "questions": {}}, "questions"),
        (asking("Is it?"), "questions.q"),
        (asking({"type": "bool"}), "questions.q.type"),
        (asking({"type": "noul"}), "questions.q.instructions"),
        (asking(NOUL | {"criteria": {"yes": "x"}}), "questions.q.criteria"),
        (asking({"type": "choice", "criteria": {"a": None}}), "questions.q.criteria"),
        (asking({"type": "choice", "criteria": {"a": None, "b": 3}}), "questions.q.criteria.b"),
        (asking({"type": "score", "criteria": {"0": "a", "1": "b"}}), "questions.q.criteria"),
        (asking({"type": "score", "criteria": ["a", None]}), "questions.q.criteria.1"),
    ],
)
def test_the_error_names_the_field(body, field):
    with pytest.raises(QuestionError) as caught:
        Request.from_wire(body)
    assert str(caught.value).startswith(f"{field}: ")


@given(JSON, JSON, JSON)
def test_any_question_is_refused_or_survives_the_wire(kind, instructions, criteria):
    with contextlib.suppress(QuestionError):
        request = Request.from_wire(asking({"type": kind, "instructions": instructions, "criteria": criteria}))
        sent = json.loads(json.dumps(to_wire(request.questions["q"]), allow_nan=False))
        assert Request.from_wire(asking(sent)) == request


def answer_to(question, *chances):
    return response_to({"q": question}, Prediction("m", {"q": chances})).answers["q"]


@pytest.mark.parametrize(("yes", "abstains"), [(0.1, False), (0.3, True), (0.5, True), (0.7, True), (0.9, False)])
def test_yes_or_no_abstains_on_both_sides(yes, abstains):
    answer = answer_to(Noul("Is it?"), 1 - yes, yes)
    assert (answer.abstains, "abstains" in headline(answer), bool(answer)) == (abstains, abstains, yes > 0.5)


def test_confidence_follows_the_reference_formulas():
    assert answer_to(Choice("?", dict.fromkeys("abcd")), 0.1, 0.7, 0.1, 0.1).confidence == pytest.approx(0.6)
    score = answer_to(Score("?", ["low", "mid", "high"]), 0.1, 0.2, 0.7)
    assert (score.score, score.level, score.confidence) == pytest.approx((1.6, 2, 0.4))


def test_calibration_error():
    assert calibration_error([(0.75, True)] * 3 + [(0.75, False)]) == 0
    assert calibration_error([(0.95, False), (0.55, True)]) == pytest.approx(0.7)


def test_a_label_must_be_an_option():
    assert labelled_from({"state": "s", "question": NOUL, "answer": "Yes"}).answer == 1
    with pytest.raises(QuestionError, match="answer: is 'maybe'"):
        labelled_from({"state": "s", "question": NOUL, "answer": "maybe"})
