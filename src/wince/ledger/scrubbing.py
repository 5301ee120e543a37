"""States and questions, with their secrets taken out and their shape kept."""

import json
from collections.abc import Mapping
from typing import Any

from wince.decision.identity import sorted_options
from wince.decision.questions import Choice, Noul, Question, Score, Text, as_text
from wince.ledger.store import storable, storable_piece
from wince.redact import MASK
from wince.redact.labels import names_secret

CUT = " [cut]"
_LONGEST_STATE = 4000
_MARGIN = 1000
"""Redacted with the rest and then dropped, so that no secret is cut in two and missed."""


def scrubbed(value: Any, name: str = "") -> Any:
    """A value may be a secret only by its key, as in {"password": "swordfish"}."""
    if isinstance(value, Mapping):
        return {storable(str(key)): scrubbed(item, str(key)) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [scrubbed(item, name) for item in value]
    if name and value and not isinstance(value, bool) and names_secret(name):
        return MASK
    return storable_piece(value) if isinstance(value, str) else value


def storable_state(state: Text) -> Text:
    whole: Text = scrubbed(state[: _LONGEST_STATE + _MARGIN] if isinstance(state, str) else _head(state))
    is_long = len(as_text(state)) > _LONGEST_STATE
    return as_text(whole)[:_LONGEST_STATE] + CUT if is_long else whole


def _head(value: Any, room: int = _LONGEST_STATE + _MARGIN) -> Any:
    """As much of a JSON value as could be kept, since redacting megabytes takes seconds."""
    if isinstance(value, str):
        return value[: max(room, _MARGIN)]
    if not isinstance(value, Mapping | list | tuple):
        return value
    kept = {}
    for key, item in value.items() if isinstance(value, Mapping) else enumerate(value):
        if room <= 0:
            break
        kept[key] = _head(item, room)
        room -= len(json.dumps(kept[key], ensure_ascii=False))
    return kept if isinstance(value, Mapping) else list(kept.values())


def storable_question(question: Question) -> Question:
    """Its options are those of `sorted_options`, in that order."""
    instructions = scrubbed(question.instructions)
    if isinstance(question, Noul):
        return Noul(instructions, scrubbed(question.criteria))
    if isinstance(question, Score):
        return Score(instructions, scrubbed(question.criteria))
    criteria: dict[str, Any] = {}
    for place, name in enumerate(sorted_options(question)):
        kept = storable(name)
        criteria[f"{kept} {place}" if kept in criteria else kept] = scrubbed(question.criteria[name])
    return Choice(instructions, criteria)
