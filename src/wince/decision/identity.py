"""When two questions are the same, and when a word names one of a question's options."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Sequence

from wince.decision.questions import Choice, Noul, Question, QuestionError, Score, as_text

_YES_OR_NO = dict.fromkeys(("true", "yes", "y", "t", "1"), "true") | dict.fromkeys(
    ("false", "no", "n", "f", "0"), "false"
)
_MOST_SHOWN = 12


def sorted_options(question: Question) -> tuple[str, ...]:
    """An order that does not depend on how the question was written down."""
    return tuple(sorted(question.options)) if isinstance(question, Choice) else question.options


def in_sorted_order(question: Question, distribution: Sequence[float]) -> tuple[float, ...]:
    by_name = dict(zip(question.options, distribution, strict=True))
    return tuple(by_name[name] for name in sorted_options(question))


def in_given_order(question: Question, distribution: Sequence[float]) -> tuple[float, ...]:
    by_name = dict(zip(sorted_options(question), distribution, strict=True))
    return tuple(by_name[name] for name in question.options)


def key_of(question: Question) -> str:
    """The same for the same content, whatever the order of its keys. It is stored: never change how it is made."""
    described = {name: text or None for name, text in zip(question.options, question.descriptions, strict=True)}
    plain = json.loads(json.dumps([question.type, question.instructions or None, described]))
    return hashlib.sha256(json.dumps(plain, sort_keys=True).encode()).hexdigest()[:20]


def _loose(text: str) -> str:
    return re.sub(r"[\s_-]+", " ", unicodedata.normalize("NFKC", text).casefold()).strip()


def option_named(question: Question, word: object, field: str = "outcome") -> str:
    """Takes yes or no, an option's name, or a level's number or description, as people write them."""
    written = str(word).lower() if isinstance(word, bool) else str(word)
    if written in question.options:
        return written
    number = re.sub(r"(?<=\d)[.,]0+$", "", written.strip())
    if isinstance(question, Noul):
        found = [_YES_OR_NO[key]] if (key := number.lower()) in _YES_OR_NO else []
    else:
        found = [name for name in question.options if name in (written.strip(), number)]
        found = found or [name for name in question.options if _loose(name) == _loose(written)]
        # On the rubric "1" to "5", the labels 1 to 4 would be taken as places and 5 as a description.
        is_place = isinstance(question, Score) and number.isdigit()
        meanings = () if is_place else zip(question.options, question.descriptions, strict=True)
        found = found or [name for name, text in meanings if text and _loose(as_text(text)) == _loose(written)]
    if len(found) != 1:
        raise QuestionError([field], f"is {written[:60]!r}; use {_wanted(question)}")
    return found[0]


def _wanted(question: Question) -> str:
    if isinstance(question, Noul):
        return "yes or no"
    if isinstance(question, Score):
        return f"a level from 0 to {len(question.options) - 1}, counting the first as 0"
    more = len(question.options) - _MOST_SHOWN
    return f"one of {', '.join(question.options[:_MOST_SHOWN])}{f' or {more} more' if more > 0 else ''}"
