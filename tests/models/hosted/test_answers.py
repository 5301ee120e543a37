import math

import pytest

from tests.stand_in import Reply
from wince.decision.model import ModelError
from wince.decision.questions import Choice, Noul, Score
from wince.models.hosted.haiku import TOOL

NOUL, CHOICE, SCORE = Noul("So?"), Choice(None, {"a": None, "b": None}), Score(None, ["low", "middle", "high"])
YES = {"answers": {"q": {"type": "noul", "noul": 0.75}}}


def noul(value):
    return {"type": "noul", "noul": value}


def choice(chosen, **probabilities):
    return {"type": "choice", "choice": chosen, "probabilities": probabilities}


def score(value, *probabilities):
    return {"type": "score", "score": value, "probabilities": dict(enumerate(probabilities)) or None}


def called(given):
    return {"content": [{"type": "text", "text": "Well"}, {"type": "tool_use", "name": TOOL, "input": given}]}


@pytest.fixture
def given(ask, server):
    def predict(body, question=NOUL, name="typesafe"):
        server.script = [Reply(body)]
        return ask(name, questions={"q": question})

    return predict


@pytest.mark.parametrize(
    ("question", "answer", "problem"),
    [
        *(
            (NOUL, noul(bad), "a number from 0 to 1")
            for bad in (math.nan, math.inf, 7, -0.1, True, "0.5", None, 9**400)
        ),
        (NOUL, 0.5, "should be an object"),
        (NOUL, {"type": "refusal"}, "is a refusal"),
        (NOUL, choice("a", a=1, b=0), 'has the type "choice"'),
        (CHOICE, choice("a", a=0.5, b=0.25, c=0.25), '"c", which was not asked for'),
        (CHOICE, choice("a", a=1), 'lack "b"'),
        (CHOICE, choice("c", a=0.5, b=0.5), "was not offered"),
        (CHOICE, choice(["a"], a=0.5, b=0.5), "was not offered"),
        (CHOICE, choice("b", a=0.6, b=0.4), "not its most probable"),
        (CHOICE, choice("a", a=0.6, b=0.3), "sum to 0.9"),
        (CHOICE, choice("a", a=True, b=False), "a number from 0 to 1"),
        (CHOICE, choice("a", a=1.2, b=-0.2), "a number from 0 to 1"),
        (CHOICE, {"type": "choice", "choice": "a", "confidence": 0.9}, "should be an object"),
        (SCORE, score(2, 0.2, 0.3, 0.5), "have the mean 1.3"),
        (SCORE, score(None, 0.2, 0.3, 0.5), "a number from 0 to 2"),
        (SCORE, score(2.5), "a number from 0 to 2"),
        (SCORE, score(0.5, 0.5, 0.5), 'lack "2"'),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_answer_is_refused_and_not_retried(given, server, question, answer, problem):
    with pytest.raises(ModelError, match=problem):
        given({"answers": {"q": answer}}, question)
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("question", "answer", "expected"),
    [
        (NOUL, noul(1), [0, 1]),
        (CHOICE, choice("b", b=0.66, a=0.33) | {"confidence": "wrong"}, [1 / 3, 2 / 3]),
        (CHOICE, choice("b", a=0.5, b=0.5), [0.5, 0.5]),
        (SCORE, score(1.0, 0.33, 0.33, 0.33), [1 / 3] * 3),
    ],
)
def test_rounding_is_forgiven(given, question, answer, expected):
    prediction = given({"answers": {"q": answer}}, question)
    assert (prediction.distributions["q"], prediction.warnings) == (pytest.approx(expected), ())


def test_many_options_do_not_excuse_an_empty_distribution(given):
    names = [f"n{number}" for number in range(255)]
    with pytest.raises(ModelError, match="sum to 0"):
        given({"answers": {"q": choice("n0", **dict.fromkeys(names, 0))}}, Choice(None, dict.fromkeys(names)))


@pytest.mark.parametrize(("value", "expected"), [(0, [1, 0, 0]), (1.25, [0, 0.75, 0.25]), (2, [0, 0, 1])])
def test_a_score_alone_becomes_two_levels(given, value, expected):
    for name, answers in (("typesafe", {"q": score(value)}), ("openai", [score(value) | {"name": "q"}])):
        prediction = given({"answers": answers}, SCORE, name)
        assert prediction.distributions["q"] == expected
        assert "two nearest levels" in prediction.warnings[0]


@pytest.mark.parametrize(
    ("name", "body", "problem"),
    [
        ("typesafe", [], "should be an object"),
        ("typesafe", {"answers": {}}, 'lack "q"'),
        ("typesafe", {"answers": {"q": noul(1), "r": noul(1)}}, 'include "r"'),
        ("typesafe", b"<html>", "not answer in JSON"),
        ("typesafe", b"[" * 100_000, "not answer in JSON"),
        ("openrouter", {"error": {"message": "upstream is down"}}, "upstream is down"),
        ("cloudflare", {"success": False, "errors": [{"message": "no such model"}], "result": YES}, "no such model"),
        ("cloudflare", {"success": True, "result": {"state": "Failed", "result": YES}}, 'ended as "Failed"'),
        ("cloudflare", {"success": True, "result": None}, "should be an object"),
        ("openai", {"answers": [{"type": "refusal", "name": "q"}]}, "is a refusal"),
        ("openai", {"answers": [{"type": "predicate", "name": "q", "probability": 1}] * 2}, '"q" twice'),
        ("openai", {"answers": [{"type": "predicate", "probability": 1}]}, "has no name"),
        ("openai", YES, "should be an array"),
        ("haiku", {"stop_reason": "refusal", "content": []}, "is a refusal"),
        ("haiku", called({}) | {"stop_reason": "max_tokens"}, "cut short"),
        ("haiku", {"content": [{"type": "text", "text": "Yes"}]}, "no tool call"),
        ("haiku", called({"q1": {"o0": 0.9, "o1": 0.9}}), "sum to 1.8"),
        ("haiku", called({"q1": {"o0": "0.5", "o1": 0.5}}), "a number from 0 to 1"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_failure_inside_a_200(given, name, body, problem):
    with pytest.raises(ModelError, match=problem):
        given(body, name=name)


def test_cloudflares_own_models_answer_directly(given):
    prediction = given({"success": True, "result": YES}, name="cloudflare:@cf/cloudflare/clef")
    assert (prediction.model, prediction.distributions) == ("cloudflare:@cf/cloudflare/clef", {"q": [0.25, 0.75]})


@pytest.mark.parametrize("usage", [None, 3, {"input_tokens": -1, "output_tokens": math.nan}, {"input_tokens": True}])
def test_odd_usage_and_versions_do_not_spoil_an_answer(given, usage):
    prediction = given(YES | {"usage": usage, "model": "jev\x1b[2J"})
    assert (prediction.model, prediction.input_tokens, prediction.output_tokens) == ("typesafe:jev\\x1b[2J", 0, 0)
