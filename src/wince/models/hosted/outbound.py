"""Takes secrets out of a state and its questions before they leave the machine."""

from collections.abc import Iterable, Mapping
from typing import Any

from wince.decision.questions import Choice, Noul, Question, Score
from wince.redact import MASK, redact
from wince.redact.fragments import redact_piece
from wince.redact.labels import names_secret


def redacted(value: Any, label: str = "") -> Any:
    """`label` is the secret-looking key that `value` lies under, at any depth."""
    if isinstance(value, Mapping):
        names = [str(name) for name in value]
        return {
            safe: redacted(item, name if names_secret(name) else label)
            for safe, name, item in zip(_distinct(names), names, value.values(), strict=True)
        }
    if isinstance(value, list | tuple):
        return [redacted(item, label) for item in value]
    if isinstance(value, str):
        return MASK if label and value else redact_piece(value)
    # A number can be a password, but under `max_tokens` and its like it is a count.
    return MASK if label and type(value) in (int, float) and "tokens" not in label.lower() else value


def redacted_questions(questions: Mapping[str, Question]) -> dict[str, Question]:
    """Questions and options keep their order, which is how answers are mapped back to the real names."""
    return dict(zip(_distinct(questions), map(_redacted_question, questions.values()), strict=True))


def _redacted_question(question: Question) -> Question:
    # An option called "leaked_secret" is not a label for one, so descriptions are redacted apart from names.
    instructions, meanings = redacted(question.instructions), [redacted(text) for text in question.descriptions]
    if isinstance(question, Score):
        return Score(instructions, meanings)
    described = dict(zip(_distinct(question.options), meanings, strict=True))
    if isinstance(question, Choice):
        return Choice(instructions, described)
    return Noul(instructions, {side: text for side, text in described.items() if text is not None} or None)


def _distinct(names: Iterable[str]) -> list[str]:
    """Redacts names. Two that would become one are numbered."""
    pairs = [(name, redact(name)) for name in names]
    taken = {name for name, safe in pairs if name == safe}
    result: list[str] = []
    for name, safe in pairs:
        free, number = safe, len(result)
        while name != safe and free in taken:
            number += 1
            free = f"{safe} {number}"
        taken.add(free)
        result.append(free)
    return result
