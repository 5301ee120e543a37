"""Typed questions, checked when they are made, and their form in the System One protocol."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from wince.storage import WinceError

Text = str | Mapping[str, Any] | Sequence[Any]
"""A string, or a JSON object or array."""
MAX_OPTIONS, MAX_LEVELS, MAX_QUESTIONS = 255, 10, 128
_MAX_DEPTH = 64


class QuestionError(WinceError, ValueError):
    """A request that no model was asked, because one of its fields is wrong."""

    def __init__(self, location: Sequence[str | int], problem: str) -> None:
        super().__init__(f"{'.'.join(map(str, location)) or 'request'}: {problem}")
        self.location, self.problem = tuple(location), problem


def as_text(value: Text | None) -> str:
    return "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _check_json(value: Any, location: Sequence[str | int], depth: int = 0) -> None:
    if depth > _MAX_DEPTH:
        raise QuestionError(location[: len(location) - depth], f"is nested more than {_MAX_DEPTH} deep; flatten it")
    if isinstance(value, dict | list | tuple):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            _check_json(key, location, depth)
            _check_json(item, (*location, key), depth + 1)
        return
    try:
        json.dumps(value, allow_nan=False, ensure_ascii=False).encode()
    except UnicodeEncodeError:
        raise QuestionError(location, "holds half of a surrogate pair; send valid Unicode") from None
    except (TypeError, ValueError):
        raise QuestionError(location, f"is not JSON ({repr(value)[:40]}); convert it to a string") from None


def _check_text(value: Any, location: Sequence[str | int], optional: bool = True) -> None:
    if not isinstance(value, str | dict | list | tuple) and not (optional and value is None):
        raise QuestionError(location, "must be a string, an object or an array")
    _check_json(value, location)


@dataclass(frozen=True)
class Noul:
    """Yes or no. `criteria` may describe `true`, `false` or both."""

    instructions: Text | None = None
    criteria: Mapping[str, Text | None] | None = None
    type: ClassVar[str] = "noul"

    def __post_init__(self) -> None:
        _check_text(self.instructions, ["instructions"])
        if self.criteria is not None and (not isinstance(self.criteria, dict) or set(self.criteria) - {*self.options}):
            raise QuestionError(["criteria"], 'must be an object whose keys are "true", "false" or both')
        for side, meaning in (self.criteria or {}).items():
            _check_text(meaning, ["criteria", side])
        if not any(as_text(text).strip() for text in (self.instructions, *self.descriptions)):
            raise QuestionError(["instructions"], "is empty; ask something, or describe a side in criteria")

    @property
    def options(self) -> tuple[str, ...]:
        return ("false", "true")

    @property
    def descriptions(self) -> tuple[Text | None, ...]:
        return tuple((self.criteria or {}).get(side) for side in self.options)


@dataclass(frozen=True)
class Choice:
    """One of several options. `criteria` maps each option's name to its description, or to None."""

    instructions: Text | None
    criteria: Mapping[str, Text | None]
    type: ClassVar[str] = "choice"

    def __post_init__(self) -> None:
        _check_text(self.instructions, ["instructions"])
        if not isinstance(self.criteria, dict):
            raise QuestionError(["criteria"], "must be an object that maps each option's name to a description or null")
        if not 2 <= len(self.criteria) <= MAX_OPTIONS:
            raise QuestionError(["criteria"], f"needs 2 to {MAX_OPTIONS} options, and has {len(self.criteria)}")
        for name, meaning in self.criteria.items():
            if not isinstance(name, str) or not name.strip():
                raise QuestionError(["criteria"], f"has the option {name!r}; name each one with a non-empty string")
            _check_json(name, ["criteria"])
            _check_text(meaning, ["criteria", name])

    @property
    def options(self) -> tuple[str, ...]:
        return tuple(self.criteria)

    @property
    def descriptions(self) -> tuple[Text | None, ...]:
        return tuple(self.criteria.values())


@dataclass(frozen=True)
class Score:
    """A level on a rubric. `criteria` describes the levels from low to high."""

    instructions: Text | None
    criteria: Sequence[Text]
    type: ClassVar[str] = "score"

    def __post_init__(self) -> None:
        _check_text(self.instructions, ["instructions"])
        if not isinstance(self.criteria, list | tuple):
            raise QuestionError(["criteria"], "must be an array of levels, from low to high")
        if not 2 <= len(self.criteria) <= MAX_LEVELS:
            raise QuestionError(["criteria"], f"needs 2 to {MAX_LEVELS} levels, and has {len(self.criteria)}")
        for level, meaning in enumerate(self.criteria):
            _check_text(meaning, ["criteria", level], optional=False)

    @property
    def options(self) -> tuple[str, ...]:
        return tuple(map(str, range(len(self.criteria))))

    @property
    def descriptions(self) -> tuple[Text | None, ...]:
        return tuple(self.criteria)


Question = Noul | Choice | Score
_TYPES: dict[str, Any] = {kind.type: kind for kind in (Noul, Choice, Score)}


def question_from(given: object, location: Sequence[str | int] = ()) -> Question:
    if isinstance(given, Question):
        return given
    if not isinstance(given, Mapping):
        raise QuestionError(location, "must be an object with type, instructions and criteria")
    if not isinstance(given.get("type"), str) or given["type"] not in _TYPES:
        found = f", not {given['type'][:30]!r}" if isinstance(given.get("type"), str) else ""
        raise QuestionError([*location, "type"], f'must be "noul" (yes or no), "choice" or "score"{found}')
    try:
        question: Question = _TYPES[given["type"]](given.get("instructions"), given.get("criteria"))
    except QuestionError as error:
        raise QuestionError([*location, *error.location], error.problem) from None
    return question


def options_from(given: Any) -> Any:
    """A list of names stands for options with no descriptions. Anything else is left for `Choice` to check."""
    if not isinstance(given, list | tuple) or not all(isinstance(name, str) for name in given):
        return given
    if repeated := [name for name, count in Counter(given).items() if count > 1]:
        raise QuestionError(["criteria"], f"has the option {repeated[0]!r} twice; name each one once")
    return dict.fromkeys(given)


def to_wire(question: Question) -> dict[str, Any]:
    fields = {"type": question.type, "instructions": question.instructions, "criteria": question.criteria}
    return {name: value for name, value in fields.items() if value is not None}


@dataclass(frozen=True)
class Request:
    state: Text
    questions: Mapping[str, Question]
    model: str | None = None
    calibration: str | None = None

    @classmethod
    def from_wire(cls, body: object) -> "Request":
        if not isinstance(body, Mapping):
            raise QuestionError([], "must be a JSON object with state and questions")
        for name in ("state", "questions"):
            if name not in body:
                raise QuestionError([name], "is missing")
        _check_text(body["state"], ["state"], optional=False)
        model, given = body.get("model"), body["questions"]
        if model is not None and (not isinstance(model, str) or not model.strip()):
            raise QuestionError(["model"], "must be a model's name, or be left out")
        field = "x_calibration" if body.get("x_calibration") is not None else "calibration"
        if (calibration := body.get(field)) is not None and not isinstance(calibration, str):
            raise QuestionError([field], "must be a calibration's name, or be left out")
        if body.get("assets"):
            raise QuestionError(["assets"], "holds images, which Wince's models cannot read; send text")
        if not isinstance(given, Mapping) or not 1 <= len(given) <= MAX_QUESTIONS:
            raise QuestionError(["questions"], f"must be an object that maps 1 to {MAX_QUESTIONS} ids to questions")
        if not all(isinstance(name, str) and name for name in given):
            raise QuestionError(["questions"], "must have non-empty strings as ids")
        _check_json(list(given), ["questions"])
        questions = {name: question_from(one, ["questions", name]) for name, one in given.items()}
        return cls(body["state"], questions, model, calibration)
