"""Typed questions."""

from collections.abc import Mapping, Sequence
from typing import Any, cast
from warnings import warn

from wince.asking import Asker, Models
from wince.decision.answers import Answer, ChoiceAnswer, NoulAnswer, Response, ScoreAnswer
from wince.decision.questions import Choice, Noul, Question, Request, Score, Text, options_from


def ask(
    state: Text,
    questions: Mapping[str, Question | Mapping[str, Any]],
    *,
    model: Models = None,
    timeout: float | None = None,
    calibration: str | None = None,
) -> Response:
    """Answers several questions about one state. A question is a `Noul`, `Choice` or `Score`, or its JSON form."""
    request = Request.from_wire({"state": state, "questions": questions, "calibration": calibration})
    asker = Asker(model, timeout)
    for warning in asker.settings.warnings:
        warn(warning, stacklevel=2)
    return asker.answer(request)


def _one(state: Text, question: Question, model: Models, timeout: float | None, calibration: str | None) -> Answer:
    return ask(state, {"answer": question}, model=model, timeout=timeout, calibration=calibration).answers["answer"]


def judge(
    state: Text,
    question: Text,
    *,
    criteria: Mapping[str, Text | None] | None = None,
    model: Models = None,
    timeout: float | None = None,
    calibration: str | None = None,
) -> NoulAnswer:
    """Yes or no. `criteria` may say what "true" and "false" mean."""
    return cast(NoulAnswer, _one(state, Noul(question, criteria), model, timeout, calibration))


def decide(
    state: Text,
    question: Text,
    options: Mapping[str, Text | None] | Sequence[str],
    *,
    model: Models = None,
    timeout: float | None = None,
    calibration: str | None = None,
) -> ChoiceAnswer:
    """One of the options: a list of names, or a map from each name to its description."""
    return cast(ChoiceAnswer, _one(state, Choice(question, options_from(options)), model, timeout, calibration))


def rate(
    state: Text,
    question: Text,
    levels: Sequence[Text],
    *,
    model: Models = None,
    timeout: float | None = None,
    calibration: str | None = None,
) -> ScoreAnswer:
    """A level on a rubric, whose levels run from low to high."""
    return cast(ScoreAnswer, _one(state, Score(question, levels), model, timeout, calibration))
