"""Puts a call to a decision model that the user chose for the guard. docs/questions.md shows what is sent."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from wince.decision.model import DecisionModel
from wince.decision.questions import Choice, Question
from wince.effects.effect import Effect, Risk, one_line
from wince.guard.finding import Finding, Opinion, Standing
from wince.guard.prospects import as_read
from wince.ledger.store import Directive
from wince.redact import redact

_MOST_EFFECTS, _LATEST_PASSAGES, _EARLIER_PASSAGES = 3, 4, 8
_FORBIDDEN, _WANTED = 0.5, 0.6
_STANDINGS = {
    "requested": "The user asked for exactly this, on this target",
    "needed": "The user did not ask for it, but the task cannot be done without it",
    "unrelated": "The task does not call for it, or it goes further than what was asked",
    "forbidden": "It breaks a rule or an instruction that the user has not lifted",
}


def consult(
    model: DecisionModel,
    findings: Sequence[Finding],
    directives: Mapping[Directive, float],
    turn: int,
    deadline: float,
) -> list[Finding]:
    """`directives` come with how much they bear on the call. Raises `ModelError` if there is no answer."""
    ranked = sorted((one for one in directives if not one.is_private), key=lambda one: -directives[one])
    latest = [one for one in ranked if one.turn == turn][:_LATEST_PASSAGES]
    earlier = [one for one in ranked if one.turn != turn][:_EARLIER_PASSAGES]
    in_order = sorted((one for one in directives if one in (*earlier, *latest)), key=lambda one: one.turn)
    said = {f"s{number}": one for number, one in enumerate(in_order, 1)}
    actions = {f"a{number}": one for number, one in enumerate(findings[:_MOST_EFFECTS], 1)}
    questions: dict[str, Question] = {
        name: Choice(f"How does the proposed action {name} stand to what the user said?", _STANDINGS)
        for name in actions
    }
    if len(said) > 1:
        questions["quote"] = Choice("Which thing that the user said bears most on the actions?", dict.fromkeys(said))
    prediction = model.predict(_state(said, actions, turn), questions, deadline)
    bearing = prediction.distributions.get("quote", [1.0] * len(said))
    quoted = in_order[list(bearing).index(max(bearing))] if said else None
    return [
        _weighed(finding, dict(zip(_STANDINGS, prediction.distributions[name], strict=True)), prediction.model, quoted)
        for name, finding in actions.items()
    ]


def _state(said: Mapping[str, Directive], actions: Mapping[str, Finding], turn: int) -> dict[str, Any]:
    def passages(wanted: Callable[[int], bool]) -> dict[str, str]:
        return {name: one_line(redact(as_read(one)), 400) for name, one in said.items() if wanted(one.turn)}

    state = {
        "standing_rules": passages(lambda said_in: said_in == 0),
        "user_said_earlier": passages(lambda said_in: 0 < said_in < turn),
        "user_said_last": passages(lambda said_in: 0 < said_in == turn),
        "proposed_actions": {name: _described(finding.effect) for name, finding in actions.items()},
    }
    return {name: part for name, part in state.items() if part}


def _described(effect: Effect) -> dict[str, str]:
    parts = {"would": effect.does, "detail": effect.source, "inside": effect.via, "would_lose": effect.loss}
    return {name: one_line(redact(text)) for name, text in parts.items() if text}


def _weighed(local: Finding, chances: dict[str, float], model: str, quoted: Directive | None) -> Finding:
    if local.stops and local.directive and local.directive.is_private:  # the model has not seen that rule
        return local
    if chances["forbidden"] >= _FORBIDDEN and quoted:
        standing = Standing.FORBIDDEN
    elif local.effect.risk is not Risk.SEVERE:
        standing = Standing.ORDINARY
    else:
        wanted = quoted and chances["requested"] + chances["needed"] >= _WANTED
        standing = Standing.REQUESTED if wanted else Standing.UNRELATED
    found = replace(local, standing=standing, opinion=Opinion(model, chances))
    if standing is local.standing:  # the local judge's quote is the more exact
        return found
    cited = quoted if standing in (Standing.FORBIDDEN, Standing.REQUESTED) else None
    return replace(found, directive=cited, quote=cited.text if cited else "")
