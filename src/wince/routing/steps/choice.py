"""Sends a step to the small model only on a confident verdict that it is routine."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from wince.config.keys import Config
from wince.decision.model import DecisionModel, ModelError
from wince.decision.questions import Noul
from wince.effects.effect import one_line
from wince.events import CallFinished, Fetch, Search, Shell
from wince.models.names import LOCAL
from wince.redact import redact
from wince.routing import prompts
from wince.routing.steps import forecast
from wince.routing.steps.kinds import kind_of, went_wrong
from wince.storage import well_formed

ROUTINE_STEP = Noul(
    "Will the coding agent's next step be routine?",
    {
        "true": "It will read, list or search files, run tests, or change one line",
        "false": "It will write code, plan, diagnose a fault, or answer the user",
    },
)
_CONFIDENT = 0.8
"""A confidence of 0.6. It is a rule of thumb: only the local forecast has a measured threshold."""
_CALLS_SHOWN, _PROMPT_SHOWN, _TEXT_READ = 6, 600, 4000


class StepSize(NamedTuple):
    small: bool
    reason: str
    probability: float | None = None
    """That the step is routine, if that was estimated."""


def size_of_step(
    prompt: str, calls: Sequence[CallFinished], model: DecisionModel, config: Config, deadline: float, fresh: int = 1
) -> StepSize:
    """`calls` are those since the prompt, oldest first. The agent has yet to see the results of the last `fresh`."""
    if config.level != "ultra":
        return StepSize(False, "steps are routed only at level ultra")
    if any(map(went_wrong, calls[-max(1, fresh) :])):
        return StepSize(False, "a call has just failed")
    if config.model[0] == LOCAL:
        chance, needed = forecast.shipped().chance(prompt, calls), forecast.shipped().threshold
    else:
        try:
            prediction = model.predict(_state(prompt, calls, config), {"routine": ROUTINE_STEP}, deadline)
        except ModelError as error:
            return StepSize(False, f"no model answered: {error}")
        chance, needed = prediction.distributions["routine"][1], _CONFIDENT
    small = chance >= needed
    return StepSize(small, f"the next step {'is very likely' if small else 'may not be'} routine", round(chance, 3))


def _state(prompt: str, calls: Sequence[CallFinished], config: Config) -> dict[str, Any]:
    return {
        "task": prompts.for_hosted_model(prompt, min(_PROMPT_SHOWN, config.prompt_limit)),
        "latest_calls": [_described(call) for call in calls[-_CALLS_SHOWN:]],
    }


def _described(call: CallFinished) -> dict[str, str]:
    match call.action:
        case Shell(subject) | Search(subject) | Fetch(subject):
            pass
        case _:
            subject = getattr(call.action, "path", call.tool)
    parts = {"did": kind_of(call.action).value, "on": subject, "result": call.output}
    return {name: one_line(redact(well_formed(text[:_TEXT_READ])), 160) for name, text in parts.items()}
