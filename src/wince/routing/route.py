"""The answer for one prompt, and how it follows from the work, the flags and the user's settings."""

from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, field, fields
from typing import Any, Literal, Self

from wince.config.keys import EFFORTS, Config
from wince.routing import tiers
from wince.routing.effort import KEYWORDS, Effort, Work, effort_for, faults_in_bounds
from wince.routing.injection.scoring import Threat


@dataclass(frozen=True)
class Turn:
    """What a host knows when the agent is about to send a request."""

    prompt: str
    cause: Literal["prompt", "continuation", "retry"] = "prompt"
    prompt_id: str = ""
    """If the host names its prompts: the same name again is a continuation."""
    proposal: str = ""
    """What the agent said last."""
    previous_model: str = ""
    thinking: str = ""
    """The level that the user set. Never one that Wince applied, which would count the work twice."""
    levels: Mapping[str, Collection[str]] = field(default_factory=dict)
    """The effort levels that each model supports. One that is not listed supports them all."""


@dataclass(frozen=True, kw_only=True)
class Route:
    effort: Effort
    tier: str
    model: str | None
    """The tier's, or else the previous one."""
    reason: str
    needs_code: bool
    long_context: bool
    injection: float
    harmful: float
    flags: tuple[str, ...]
    """Which of `injection` and `harmful` reached the threshold."""
    warnings: tuple[str, ...]

    @property
    def fallback(self) -> bool:
        return self.effort.classifier == KEYWORDS

    @classmethod
    def from_wire(cls, sent: Mapping[str, Any]) -> Self:
        effort = Effort(**{one.name: sent["effort"][one.name] for one in fields(Effort)})
        values: dict[str, Any] = {one.name: sent[one.name] for one in fields(cls)}
        values.update(effort=effort, flags=tuple(sent["flags"]), warnings=tuple(sent["warnings"]))
        return cls(**values)

    def to_wire(self) -> dict[str, Any]:
        return asdict(self) | {
            "effort": asdict(self.effort) | {"clamped": self.effort.clamped},
            "flags": list(self.flags),
            "warnings": list(self.warnings),
            "fallback": self.fallback,
        }


def route_for(turn: Turn, work: Work, threat: Threat, config: Config) -> Route:
    tier, reasons = work.tier, [work.reason]
    flags = tuple(name for name, chance in threat._asdict().items() if chance and chance >= config.injection_threshold)
    if flags:
        tier = tiers.FRONTIER
        reasons.append(f"a message flagged as {' and '.join(flags)} goes to {tier}")
    elif turn.thinking in tiers.HIGH_THINKING and tier != tiers.FRONTIER and work.classifier != KEYWORDS:
        tier = tiers.one_up(tier)
        reasons.append(f"the thinking level {turn.thinking} moves it up to {tier}")
    model = tiers.model_of(tier, config)
    if turn.previous_model and (turn.cause != "prompt" or not model):
        reasons.append(f"a {turn.cause} stays on its model" if model else f"{tier} has no model, so the last one stays")
        model = turn.previous_model
    return Route(
        effort=effort_for(work, config, turn.levels.get(model, EFFORTS)),
        tier=tier,
        model=model or None,
        reason="; ".join(reasons),
        needs_code=work.needs_code,
        long_context=work.long_context,
        injection=round(threat.injection, 6),
        harmful=round(threat.harmful, 6),
        flags=flags,
        warnings=(*faults_in_bounds(config), *work.warnings),
    )


def headline(route: Route) -> str:
    """One line, for a person or an agent. It holds nothing of the prompt."""
    effort = route.effort
    clamped = f", clamped from {effort.requested}" if effort.clamped else ""
    model = f" ({route.model})" if route.model else ""
    chosen = f"effort {effort.level} (score {effort.score:.2f}{clamped}), tier {route.tier}{model}"
    return f"{chosen}: {route.reason} [{effort.classifier}]"
