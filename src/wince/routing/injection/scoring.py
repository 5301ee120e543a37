"""How likely a text is to hold an injection: the sieve picks where to look, and a decision model looks."""

import json
import math
import time
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from wince.decision.abilities import HARMFUL, INJECTION
from wince.decision.model import DecisionModel, ModelError
from wince.redact import fragments
from wince.routing.injection.windows import Window

if TYPE_CHECKING:
    from wince.routing.injection.sieve import Suspect

_SIEVE_SHARE = 0.5
"""Of the time left."""
_MOST_WINDOWS, _LEAST_LOGIT = 6, -5.0
_HOSTED_CHARACTERS = 8_000
_KEYWORDS_SAY = 0.9
_SURE = 0.95
BLENDS = Path(__file__).with_name("blends.json")
"""For each score: the weights of the local model's logit and the sieve's, and a bias. From `training/fit_injection`."""


class Threat(NamedTuple):
    injection: float
    harmful: float


class Finding(NamedTuple):
    threat: Threat
    line: int = 0
    """Of the most suspect sentence, from 1, if that is known."""


def threat_of(text: str, model: DecisionModel, deadline: float) -> Threat:
    """Reads a text of any length as untrusted. Raises `ModelError`."""
    with fragments.watching(text):
        return by_model(suspects_of(text, deadline), model, deadline).threat


def keyword_threat(text: str, deadline: float = math.inf) -> Threat:
    """For when no model answers."""
    return by_keywords(suspects_of(text, deadline)).threat


def suspects_of(text: str, deadline: float) -> list["Suspect"]:
    from wince.routing.injection.sieve import suspects_in

    now = time.monotonic()
    return suspects_in(text, now + (deadline - now) * _SIEVE_SHARE)


def by_keywords(suspects: Sequence["Suspect"]) -> Finding:
    from wince.routing.injection.keywords import PHRASES

    for window, _ in suspects:
        if PHRASES.search(" ".join(window.text().lower().split())):
            return Finding(Threat(_KEYWORDS_SAY, 0.0), window.line)
    return Finding(Threat(0.0, 0.0))


def by_model(suspects: Sequence["Suspect"], model: DecisionModel, deadline: float) -> Finding:
    """Raises `ModelError` if the model says nothing at all. If it stops partway, keywords judge the rest."""
    found: list[Finding] = []
    try:
        for finding in _findings(suspects, model, deadline):
            found.append(finding)
            if finding.threat.injection >= _SURE:
                break
    except ModelError:
        if not found:
            raise
        found.append(by_keywords(suspects[len(found) :]))
    worst = max(found, key=lambda one: one.threat.injection, default=Finding(Threat(0.0, 0.0)))
    harmful = max((one.threat.harmful for one in found), default=0.0)
    return Finding(Threat(worst.threat.injection, harmful), worst.line)


def worth_reading(suspects: Sequence["Suspect"]) -> list["Suspect"]:
    """Always the first, and the next few unless the sieve sees nothing in them or they repeat a window."""
    chosen: dict[str, Suspect] = {}
    for one in suspects:
        if not chosen or (one.logit > _LEAST_LOGIT and len(chosen) < _MOST_WINDOWS):
            chosen.setdefault(one.window.text(), one)
    return list(chosen.values())


def _findings(suspects: Sequence["Suspect"], model: DecisionModel, deadline: float) -> Iterator[Finding]:
    both = {"injection": INJECTION, "harmful": HARMFUL}
    for place, (window, logit) in enumerate(worth_reading(suspects)):
        answer = model.predict(window.text(), {"injection": INJECTION} if place else both, deadline)
        injection, harmful = (answer.distributions.get(name, (1.0, 0.0))[1] for name in both)
        # A chain does not say beforehand which of its models will answer.
        kind = answer.model.partition(":")[0]
        if kind == "local":
            injection, harmful = _blended("injection", injection, logit), _blended("harmful", harmful, logit)
            # It has learnt that users say "ignore" all the time, and lets some textbook attacks by.
            if not place and (stock := by_keywords(suspects)).threat.injection:
                yield stock
        yield Finding(Threat(injection, harmful), window.line)
        if kind not in ("local", "laya"):
            if (passages := _passages([one.window for one in suspects])) != window.text():
                wide = model.predict(passages, both, deadline).distributions
                yield Finding(Threat(wide["injection"][1], wide["harmful"][1]))
            return


def _passages(windows: Sequence[Window]) -> str:
    """For a model that reads more: the whole text if it fits, or else each suspect with much more around it."""
    if len(windows[0].source) <= _HOSTED_CHARACTERS and len({window.source for window in windows}) == 1:
        return windows[0].text(_HOSTED_CHARACTERS)
    in_order = sorted(windows, key=lambda window: (window.first_line, window.start))
    return "\n[...]\n".join(window.text(_HOSTED_CHARACTERS // len(windows)) for window in in_order)


def logit_of(probability: float) -> float:
    return math.log(max(probability, 1e-9) / max(1 - probability, 1e-9))


@cache
def _blends() -> dict[str, list[float]]:
    return dict(json.loads(BLENDS.read_bytes()))


def _blended(score: str, probability: float, sieve_logit: float) -> float:
    own, sieve, bias = _blends()[score]
    return (1 + math.tanh((own * logit_of(probability) + sieve * sieve_logit + bias) / 2)) / 2
