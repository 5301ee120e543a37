"""Turns a server's answers into distributions, and refuses any that cannot be believed.

The tolerances are those of the jevcompat conformance suite, so a server that passes it passes here. `confidence` is
never read: each server has its own formula for it.
"""

import json
import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from wince.decision.questions import Choice, Noul, Question

_SUM_SLACK, _MAXIMUM_SLACK, _SCORE_SLACK = 0.05, 0.005, 0.02
_WIDEST_SUM_SLACK = 0.25  # the suite's allowance for 255 options at two decimals would let all zeros pass
Distributions = dict[str, list[float]]


class BadAnswerError(Exception):
    """Its text may quote the server, so it is cleaned before it is shown."""


def read_answers(answers: object, questions: Mapping[str, Question]) -> tuple[Distributions, list[str]]:
    """From answers in System One's form. Also gives the warnings."""
    given = exactly(answers, questions, "the answers")
    distributions, warnings = {}, []
    for name, question in questions.items():
        what = f"the answer to {cited(name)}"
        answer = as_object(given[name], what)
        distributions[name] = _read_answer(answer, question, what)
        if question.type == "score" and answer.get("probabilities") is None:
            warnings.append(f"{what} came as a score alone, so its distribution is just the two nearest levels")
    return distributions, warnings


def distribution(probabilities: object, options: Sequence[str], what: str) -> list[float]:
    what = f"the probabilities in {what}"
    given = exactly(probabilities, options, what)
    values = [_number(given[option], 1, f"one of {what}") for option in options]
    total = math.fsum(values)
    slack = min(max(_SUM_SLACK, len(values) * _rounding(values)), _WIDEST_SUM_SLACK)
    if round(abs(total - 1), 9) > slack:
        raise BadAnswerError(f"{what} sum to {total:.3g}, not 1")
    return [value / total for value in values]


def as_object(value: object, what: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise BadAnswerError(f"{what} should be an object, not {cited(value)}")
    return value


def exactly(value: object, names: Collection[str], what: str) -> dict[str, Any]:
    given, expected = as_object(value, what), set(names)
    if extra := [name for name in given if name not in expected]:
        raise BadAnswerError(f"{what} include {cited(extra[0])}, which was not asked for")
    if missing := [name for name in names if name not in given]:
        raise BadAnswerError(f"{what} lack {cited(missing[0])}")
    return given


def cited(value: object) -> str:
    if isinstance(value, dict | list):
        return "an object" if isinstance(value, dict) else "an array"
    return json.dumps(value, ensure_ascii=False)


def _read_answer(answer: Mapping[str, Any], question: Question, what: str) -> list[float]:
    if answer.get("type") == "refusal":
        raise BadAnswerError(f"{what} is a refusal")
    if answer.get("type") != question.type:
        raise BadAnswerError(f"{what} has the type {cited(answer.get('type'))}, not {cited(question.type)}")
    if isinstance(question, Noul):
        yes = _number(answer.get("noul"), 1, what)
        return [1 - yes, yes]
    if isinstance(question, Choice):
        return _read_choice(answer, question.options, what)
    return _read_score(answer, question.options, what)


def _read_choice(answer: Mapping[str, Any], options: Sequence[str], what: str) -> list[float]:
    values, choice = distribution(answer.get("probabilities"), options, what), answer.get("choice")
    if choice not in options:
        raise BadAnswerError(f"{what} chooses {cited(choice)}, which was not offered")
    if max(values) - values[options.index(choice)] > _MAXIMUM_SLACK:
        raise BadAnswerError(f"{what} chooses {cited(choice)}, which is not its most probable option")
    return values


def _read_score(answer: Mapping[str, Any], levels: Sequence[str], what: str) -> list[float]:
    top, label = len(levels) - 1, f"the score in {what}"
    if answer.get("probabilities") is None:
        score = _number(answer.get("score"), top, label)
        return [max(0.0, 1 - abs(level - score)) for level in range(len(levels))]
    values = distribution(answer["probabilities"], levels, what)
    stated = [answer["probabilities"][level] for level in levels]
    slack = _SCORE_SLACK + _rounding(stated) * (1 + len(levels) * top / 2)
    score = _number(answer.get("score"), top + slack, label)
    # A server may take the mean before or after it rounds.
    means = [math.fsum(level * value for level, value in enumerate(one)) for one in (values, stated)]
    if all(abs(score - mean) > slack for mean in means):
        raise BadAnswerError(f"{label} is {score:.3g}, but its probabilities have the mean {means[0]:.3g}")
    return values


def _number(value: object, highest: float, what: str) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= highest:
        raise BadAnswerError(f"{what} should be a number from 0 to {int(highest)}, not {cited(value)}")
    return float(value)


def _rounding(values: Iterable[float]) -> float:
    """Half of the last decimal printed. Round numbers are taken to have two."""
    numbers = list(values)
    decimals = next((count for count in range(2, 7) if all(round(one, count) == one for one in numbers)), 7)
    return 0.5 * 10.0**-decimals
