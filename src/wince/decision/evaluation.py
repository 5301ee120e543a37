"""Labelled questions, and how well a model answers them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from wince.decision.questions import Choice, Noul, Question, QuestionError, Request, Text

_BINS = 10
_YES_OR_NO = {"true": 1, "yes": 1, "1": 1, "false": 0, "no": 0, "0": 0}


@dataclass(frozen=True)
class Labelled:
    state: Text
    question: Question
    answer: int
    """Which of the question's options is right."""


def labelled_from(row: object) -> Labelled:
    if not isinstance(row, Mapping) or not {"state", "question", "answer"} <= set(row):
        raise QuestionError([], "must be a JSON object with state, question and answer")
    try:
        request = Request.from_wire({"state": row["state"], "questions": {"question": row["question"]}})
    except QuestionError as error:
        raise QuestionError([part for part in error.location if part != "questions"], error.problem) from None
    question, written = request.questions["question"], str(row["answer"])
    places = {option: place for place, option in enumerate(question.options)}
    if isinstance(question, Noul):
        places, written = _YES_OR_NO, written.strip().lower()
    elif not isinstance(question, Choice):
        written = written.strip().removesuffix(".0")
    if written not in places:
        raise QuestionError(["answer"], f"is {row['answer']!r}; use one of {', '.join(question.options[:12])}")
    return Labelled(request.state, question, places[written])


def mark(distribution: Sequence[float], answer: int) -> tuple[float, bool]:
    """The probability of the likeliest option, and whether that is the right one."""
    best = max(range(len(distribution)), key=distribution.__getitem__)
    return distribution[best], best == answer


def calibration_error(marks: Sequence[tuple[float, bool]]) -> float:
    """The expected gap between stated probability and accuracy, over ten equal bins."""
    gaps = [0.0] * _BINS
    for chance, right in marks:
        gaps[min(int(chance * _BINS), _BINS - 1)] += right - chance
    return sum(map(abs, gaps)) / len(marks)
