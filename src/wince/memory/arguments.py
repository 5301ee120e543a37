"""Checks that run before any model is asked, so that a bad argument raises whatever the budget."""

import math
from collections.abc import Iterable, Mapping, Set

from wince.config.keys import MAX_TIMEOUT
from wince.decision.questions import QuestionError


def text(value: object, *location: str | int) -> str:
    if not isinstance(value, str) or not value.strip():
        raise QuestionError(location, "must be a string with some text in it")
    try:
        value.encode()
    except UnicodeEncodeError:
        raise QuestionError(location, "holds half of a surrogate pair; send valid Unicode") from None
    return value


def optional(name: str, value: object) -> dict[str, str]:
    """A key of the state that is left out when there is nothing to say, as it was in training."""
    return {} if value is None or (isinstance(value, str) and not value.strip()) else {name: text(value, name)}


def texts(values: object, name: str) -> list[str]:
    return [text(one, name, place) for place, one in enumerate(_listed(values, name, "strings"))]


def weights(values: object, count: int) -> list[float]:
    """An importance that is not known ranks below every other."""
    given = [None] * count if values is None else _listed(values, "importance", "numbers")
    if len(given) != count:
        raise QuestionError(["importance"], f"has {len(given)} entries for {count} items; give one for each")
    return [-math.inf if one is None else _number(one, "importance", place) for place, one in enumerate(given)]


def seconds(budget: object) -> float | None:
    if budget is None:
        return None
    if (given := _number(budget, "budget")) < 0:
        raise QuestionError(["budget"], "must be a number of seconds from 0 up, or None for no limit")
    return None if given > MAX_TIMEOUT else given


def _listed(values: object, name: str, kind: str) -> list[object]:
    """Results refer to places, which a set or a map does not have."""
    if not isinstance(values, Iterable) or isinstance(values, str | bytes | Mapping | Set):
        raise QuestionError([name], f"must be a list of {kind}")
    return list(values)


def _number(value: object, *location: str | int) -> float:
    if isinstance(value, bool) or not hasattr(value, "__float__") or math.isnan(number := value.__float__()):
        raise QuestionError(location, "must be a number, or None")
    return float(number)
