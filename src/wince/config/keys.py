"""Each setting: its default, how it is read, and which way is weaker."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from wince.events import Kind

LEVELS = {"off": "off", "watch": "watch", "ask": "ask", "auto": "deny", "ultra": "deny"}
"""Each level's mode, from the weakest level to the strongest."""
MODES = ("off", "watch", "nudge", "ask", "deny")
EFFORTS = ("minimal", "low", "medium", "high", "xhigh", "max")
MAX_TIMEOUT = 3600
_ON_THIS_MACHINE = re.compile(r"local|none|(laya|(laya:)?(english|multilingual|typed-decisions))(:int8|:fp32)?")
_SWITCHES = {"true": True, "on": True, "yes": True, "1": True, "false": False, "off": False, "no": False, "0": False}


@dataclass(frozen=True)
class Config:
    level: str = "ask"
    mode: str = "ask"
    deadline: float = 1.5
    model_kinds: tuple[str, ...] = tuple(Kind)
    skip_tools: tuple[str, ...] = ()
    idle_minutes: float = 30.0
    model: tuple[str, ...] = ("local",)
    timeout: float = 60.0
    guard_model: tuple[str, ...] = ("local",)
    guard_when: str = "always"

    cost_false_yes: float = 10.0
    cost_false_no: float = 2.0
    cost_ask: float = 1.0
    min_sample: int = 3
    scope_lock: bool = False
    principles_review: bool = False
    principles: str = ""

    effort: bool = True
    effort_floor: str = EFFORTS[0]
    effort_ceiling: str = EFFORTS[-1]
    prompt_limit: int = 6000
    tier_small: str = ""
    tier_mid: str = ""
    tier_frontier: str = ""
    router: str = "auto"
    debug: bool = False
    injection_guard: bool = False
    injection_threshold: float = 0.75

    repeats: bool = True
    restate: bool = True
    recap: bool = True
    trim: bool = True
    collapse: bool = True

    pi_exposure: str = "direct"
    pi_mcp: bool = False
    pi_banner: bool = True

    environment: Mapping[str, str] = field(default_factory=dict, compare=False, repr=False)
    sources: Mapping[str, str] = field(default_factory=dict, compare=False)
    warnings: tuple[str, ...] = field(default=(), compare=False)


def _one_of(options: tuple[str, ...]) -> Callable[[Any], str]:
    def parse(value: Any) -> str:
        if not isinstance(value, str) or value.strip().lower() not in options:
            raise ValueError(f"use one of {', '.join(options)}")
        return value.strip().lower()

    return parse


def _number(low: float, high: float, what: str) -> Callable[[Any], float]:
    def parse(value: Any) -> float:
        try:
            if not isinstance(value, bool) and low <= float(value) <= high:
                return float(value)
        except (TypeError, ValueError, OverflowError):
            pass
        raise ValueError(f"use {what} from {low:g} {'up' if high == math.inf else f'to {high:g}'}")

    return parse


def _count(low: int, high: int) -> Callable[[Any], int]:
    def parse(value: Any) -> int:
        if not (number := _number(low, high, "a whole number")(value)).is_integer():
            raise ValueError("use a whole number")
        return int(number)

    return parse


def _switch(value: Any) -> bool:
    if (word := str(value).strip().lower()) not in _SWITCHES:
        raise ValueError("use true or false")
    return _SWITCHES[word]


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise ValueError("use text, in quotes")
    return value.strip()


def _names(value: Any) -> tuple[str, ...]:
    items = value.split(",") if isinstance(value, str) else value
    if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
        raise ValueError("use a list of names")
    return tuple(item.strip() for item in items if item.strip())


def _models(value: Any) -> tuple[str, ...]:
    if not (names := _names(value)):
        raise ValueError("name a model, or a list of them")
    return names


KEYS: dict[str, Callable[[Any], Any]] = {
    "level": _one_of(tuple(LEVELS)),
    "mode": _one_of(MODES),
    "deadline": _number(0.5, 8, "a number of seconds"),
    "model_kinds": lambda value: tuple(map(_one_of(tuple(Kind)), _names(value))),
    "skip_tools": _names,
    "idle_minutes": _number(0.01, 1440, "a number of minutes"),
    "model": _models,
    "timeout": _number(0.1, MAX_TIMEOUT, "a number of seconds"),
    "guard_model": _models,
    "guard_when": _one_of(("always", "unsure")),
    **dict.fromkeys(("cost_false_yes", "cost_false_no"), _number(0, 1e12, "a number")),
    "cost_ask": _number(0, math.inf, "a number"),
    "min_sample": _count(0, 1_000_000),
    **dict.fromkeys(("scope_lock", "principles_review"), _switch),
    "principles": _text,
    **dict.fromkeys(("effort_floor", "effort_ceiling"), _one_of(EFFORTS)),
    "prompt_limit": _count(100, 100_000),
    **dict.fromkeys(("tier_small", "tier_mid", "tier_frontier"), _text),
    "router": _one_of(("auto", "native", "local")),
    **dict.fromkeys(("effort", "debug", "injection_guard"), _switch),
    "injection_threshold": _number(0, 1, "a probability"),
    **dict.fromkeys(("repeats", "restate", "recap", "trim", "collapse"), _switch),
    "pi_exposure": _one_of(("direct", "codemode", "deferred")),
    **dict.fromkeys(("pi_mcp", "pi_banner"), _switch),
}


def weakens(key: str, value: Any, baseline: Config) -> bool:
    """Whether a project's value would let through more than the user's own settings do."""
    own = getattr(baseline, key)
    match key:
        case "level":
            return list(LEVELS).index(value) < list(LEVELS).index(own)
        case "mode":
            return MODES.index(value) < MODES.index(own)
        case "model_kinds":
            return not set(value) >= set(own)
        case "skip_tools":
            return not set(value) <= set(own)
        case "model":
            return value != own and (baseline.scope_lock or baseline.injection_guard)
        case "principles":
            return bool(own) and value != own
        case "cost_false_no" | "cost_ask" | "injection_threshold":
            return bool(value > own)
        case "deadline" | "idle_minutes" | "cost_false_yes" | "min_sample":
            return bool(value < own)
        case "scope_lock" | "principles_review" | "injection_guard":
            return own and not value
    return False


def stays_here(models: tuple[str, ...]) -> bool:
    return all(map(_ON_THIS_MACHINE.fullmatch, models))


def sends_more(key: str, value: Any, baseline: Config) -> bool:
    """Whether a project's value would send more to a hosted model that the user chose."""
    own, is_hosted = getattr(baseline, key), not stays_here(baseline.model)
    match key:
        case "injection_guard" | "scope_lock" | "effort" | "prompt_limit":
            return is_hosted and value > own
        case "principles_review":
            return not stays_here(baseline.guard_model) and value > own
        case "level":
            return is_hosted and value == "ultra" != own
    return False
