"""Wince against what the `laya` package computed on the same tiny checkpoints. make_fixtures.py records that."""

import json
import math
from types import SimpleNamespace

import numpy as np
import pytest

from tests.models.laya import tiny
from tests.models.laya.cases import CASES
from wince.decision.questions import question_from

pytestmark = pytest.mark.parametrize(("style", "storage"), tiny.CHECKPOINTS)


def typed(question):
    if question["type"] == "choice" and len(question["criteria"]) == 1:  # Laya takes it; Wince's own check would not
        criteria = question["criteria"]
        return SimpleNamespace(**question, options=tuple(criteria), descriptions=tuple(criteria.values()))
    return question_from(question)


def recorded(style, storage):
    references = [json.loads(line) for line in tiny.references_file(style, storage).read_text().splitlines()]
    assert [reference["case"] for reference in references] == list(CASES)
    for reference in references:
        state, questions = CASES[reference["case"]]
        yield state, {name: typed(question) for name, question in questions.items()}, reference


def logit_pairs(model, style, storage):
    for state, questions, reference in recorded(style, storage):
        for name, row in model.rows(state, questions).items():
            yield model.logits(row, questions[name].type), np.array(reference["rows"][name]["logits"])


def test_token_ids_and_markers_are_identical(tiny_model, style, storage):
    for state, questions, reference in recorded(style, storage):
        ours = {
            name: (row.tokens, row.markers) for name, row in tiny_model(style, storage).rows(state, questions).items()
        }
        assert ours == {name: (row["ids"], row["markers"]) for name, row in reference["rows"].items()}, reference[
            "case"
        ]


def test_fp32_logits_agree(tiny_model, style, storage):
    pairs = list(logit_pairs(tiny_model(style, storage), style, storage))
    largest = max(abs(ours - theirs).max() for ours, theirs in pairs)
    print(f"{style} {storage}: {len(pairs)} rows, largest fp32 difference {largest:.1e}")
    assert largest < 1e-4
    assert np.median([np.ptp(theirs) for _, theirs in pairs]) > 1, "logits this close together would prove nothing"


def test_answers_are_equal(tiny_model, style, storage):
    rounding = 1e-4
    for state, questions, reference in recorded(style, storage):
        prediction = tiny_model(style, storage).predict(state, questions, math.inf)
        assert prediction.input_tokens == reference["input_tokens"]
        for name, answer in reference["answers"].items():
            chances, options = prediction.distributions[name], questions[name].options
            assert sum(chances) == pytest.approx(1)
            if "noul" in answer:
                assert chances[1] == pytest.approx(answer["noul"], abs=rounding)
                continue
            assert dict(zip(options, chances, strict=True)) == pytest.approx(answer["probabilities"], abs=rounding)
            if "choice" in answer:
                assert options[np.argmax(chances)] == answer["choice"]
            else:
                assert np.dot(chances, range(len(chances))) == pytest.approx(answer["score"], abs=rounding)


def test_int8_stays_close(tiny_model, style, storage):
    pairs = list(logit_pairs(tiny_model(style, storage, "int8"), style, storage))
    ours, theirs = (np.concatenate([pair[side] - pair[side].mean() for pair in pairs]) for side in (0, 1))
    agreeing = sum(one.argmax() == other.argmax() for one, other in pairs)
    print(f"{style} {storage}: int8 off by {abs(ours - theirs).mean():.2f} of {theirs.std():.2f}, {agreeing} agree")
    assert abs(ours - theirs).mean() < 0.15 * theirs.std()
    assert agreeing >= 0.8 * len(pairs)
